#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/evidence.hpp>
#include <arise/gp/fit.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

/// What one observation changed. With h(x) = Σ_j weights_j k(x, x_j) over the sites, the mean rose
/// by mean_step·h and the variance fell by variance_step·h².
struct RankOneUpdate {
  Eigen::VectorXd weights;
  double mean_step;
  double variance_step;
};

/// Exact regression: μ(x) = k(x)ᵀ C⁻¹ y and s²(x) = k(x, x) - k(x)ᵀ C⁻¹ k(x), with C = K + noise.
/// Variances leave out the noise. Points are rows, in the units of the kernel's length scales. An
/// observation costs O(t²) for t distinct points.
///
///     GaussianProcess gp{Matern52{0.5}};
///     gp.add(x, y);
///     gp.fit();
///     Eigen::VectorXd mean = gp.mean(points);
template <Kernel K>
class GaussianProcess {
  static_assert(std::copyable<K>, "this kernel cannot be assigned; wrap it in AnyKernel");

 public:
  explicit GaussianProcess(K kernel) : prior_{std::move(kernel)} {}
  explicit GaussianProcess(Prior<K> prior) : GaussianProcess{std::move(prior), {}} {}
  GaussianProcess(Prior<K> prior, Observations data) : prior_{prior}, data_{std::move(data)} {
    set_prior(std::move(prior));
  }

  [[nodiscard]] const Prior<K>& prior() const { return prior_; }
  [[nodiscard]] const Observations& data() const { return data_; }

  /// Conditions on `value` at `point`, with noise of the stated `variance` or else the prior's.
  /// Returns the change as one rank, unless rounding made it safer to start afresh.
  std::optional<RankOneUpdate> add(const Eigen::VectorXd& point, double value,
                                   std::optional<double> variance = std::nullopt) {
    return add(point, Observations::Site{{1, value}, variance});
  }

  /// The same for a site of one value.
  std::optional<RankOneUpdate> add(const Eigen::VectorXd& point, const Observations::Site& result) {
    Observations grown = data_;
    const Index j = grown.add(point, result);
    const double diagonal = kernels::diagonal(prior_.kernel, detail::as_row(point))[0];
    const double noise = std::max(prior_.own_noise(grown.site(j)), detail::noise_floor(diagonal));
    std::optional<RankOneUpdate> update =
        j == data_.size() ? extend(point, result, diagonal, noise)
                          : repeat(j, grown.site(j).sample.mean - data_.site(j).sample.mean, noise);
    if (!update) factor_ = factorised(prior_, grown);
    data_ = std::move(grown);
    solve_for_weights();
    return update;
  }

  void set_prior(Prior<K> prior) {
    detail::require(prior.signal_variance > 0 && prior.scale > 0 && prior.noise_variance >= 0,
                    "the signal variance, scale and noise variance are ", prior.signal_variance,
                    ", ", prior.scale, " and ", prior.noise_variance,
                    "; the first two must be positive and the last not negative");
    factor_ = factorised(prior, data_);
    prior_ = std::move(prior);
    solve_for_weights();
  }

  /// Standardises the data and fits the hyperparameters to them.
  void fit(const FitOptions& options = {.restarts = 2}, Random random = Random{0}) {
    Prior<K> start = prior_;
    start.standardise(data_);
    set_prior(arise::fit(std::move(start), data_, options, random).prior);
  }

  /// The log density of all the observations in their own units, with its gradient.
  [[nodiscard]] Evidence marginal_likelihood() const {
    Evidence found = evidence(prior_, data_);
    found.log_likelihood += data_.stated_log_density();
    for (Index j = 0; j < data_.size(); ++j) {
      const Observations::Site& site = data_.site(j);
      found.log_likelihood -= (site.variance ? 1 : site.sample.count) * std::log(prior_.scale);
    }
    return found;
  }

  [[nodiscard]] Eigen::VectorXd mean(const Eigen::MatrixXd& points) const {
    return in_blocks(points, [&](const Eigen::MatrixXd& part) -> Eigen::VectorXd {
      return detail::multiply(against_sites(part), weights_).array() + prior_.shift;
    });
  }

  [[nodiscard]] Eigen::VectorXd variance(const Eigen::MatrixXd& points) const {
    return in_blocks(points, [&](const Eigen::MatrixXd& part) {
      return variance_given(kernels::diagonal(prior_.kernel, part), against_sites(part));
    });
  }

  /// Where a point has one of the `seeds`, a call on it with noise of this variance stands in place
  /// of its value. Two such calls are not compared.
  [[nodiscard]] Eigen::MatrixXd covariance(const Eigen::MatrixXd& points,
                                           const std::vector<std::optional<Seed>>& seeds = {},
                                           double noise = 0) const {
    Eigen::MatrixXd own = kernels::matrix(prior_.kernel, points, points);
    Eigen::MatrixXd cross = against_sites(points);
    for (Index k = 0; k < std::ssize(seeds); ++k) {
      const Observations::Site call{.variance = noise, .seed = seeds[k]};
      add_shared_noise(cross, k, call);
      own(k, k) +=
          seeds[k] ? prior_.own_noise(call) + prior_.shared_noise(call, call, own(k, k)) : 0;
    }
    return covariance_given(std::move(own), std::move(cross));
  }

  /// Of `size` sums, where sum a has the terms weights_k·f(points_k) for k = a, a + size, ...
  [[nodiscard]] Eigen::MatrixXd covariance_of_sums(const Eigen::MatrixXd& points,
                                                   const Eigen::VectorXd& weights,
                                                   Index size) const {
    Eigen::MatrixXd own = detail::filled_matrix(size, size);
    Eigen::MatrixXd cross = detail::filled_matrix(size, data_.size());
    const Index step = size * std::max<Index>(256 / size, 1);  // rows that stay in the cache
    for (Index first = 0; first < points.rows(); first += step) {
      const Eigen::MatrixXd part = points.middleRows(first, std::min(step, points.rows() - first));
      const Eigen::MatrixXd with_sites = against_sites(part);
      const Eigen::MatrixXd with_all = kernels::matrix(prior_.kernel, points, part);
      for (Index k = 0; k < part.rows(); ++k) {
        const double weight = weights[first + k];
        for (Index j = 0; j < cross.cols(); ++j) cross(k % size, j) += weight * with_sites(k, j);
        for (Index l = 0; l < points.rows(); l += size) {
          for (Index a = 0; a < size; ++a)
            own(a, k % size) += weight * weights[l + a] * with_all(l + a, k);
        }
      }
    }
    return covariance_given(std::move(own), std::move(cross));
  }

  /// What a call at `point` on `seed` should return, if its noise has this variance.
  [[nodiscard]] double predict(const Eigen::VectorXd& point, std::optional<Seed> seed,
                               double noise) const {
    Eigen::MatrixXd cross = against_sites(detail::as_row(point));
    add_shared_noise(cross, 0, {.variance = noise, .seed = seed});
    return prior_.shift + detail::multiply(cross, weights_)[0];
  }

  // The pieces, for callers that have a quicker way to the kernel's values.

  /// k(points, sites)
  [[nodiscard]] Eigen::MatrixXd against_sites(const Eigen::MatrixXd& points) const {
    if (data_.size() == 0) return detail::filled_matrix(points.rows(), 0);
    detail::require(points.cols() == data_.points().cols(), "the points have ", points.cols(),
                    " coordinates and the data have ", data_.points().cols(), "; points are rows");
    return kernels::matrix(prior_.kernel, points, data_.points());
  }

  /// The variance at points whose k(x, x) and k(x, sites) are given.
  [[nodiscard]] Eigen::VectorXd variance_given(const Eigen::VectorXd& diagonal,
                                               const Eigen::MatrixXd& cross) const {
    Eigen::VectorXd out = detail::whitened_norms(factor_.lower, cross);
    for (Index k = 0; k < out.size(); ++k)
      out[k] = prior_.amplitude() * std::max(diagonal[k] - out[k], 0.0);
    return out;
  }

  /// C⁻¹ (y - shift), so that μ(x) = shift + Σ_j weights_j k(x, x_j).
  [[nodiscard]] const Eigen::VectorXd& weights() const { return weights_; }

  /// C⁻¹ v
  [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& v) const {
    return detail::solve_factored(factor_.lower, v);
  }

 private:
  /// A kernel makes several matrices of points × sites, so this bounds the memory of a prediction.
  static constexpr Index block_rows = 1024;

  template <std::invocable<const Eigen::MatrixXd&> Predict>
  static Eigen::VectorXd in_blocks(const Eigen::MatrixXd& points, const Predict& predict) {
    if (points.rows() <= block_rows) return predict(points);
    Eigen::VectorXd all(points.rows());
    for (Index first = 0; first < points.rows(); first += block_rows) {
      const Index rows = std::min(block_rows, points.rows() - first);
      all.segment(first, rows) = predict(points.middleRows(first, rows));
    }
    return all;
  }

  static detail::Factorisation factorised(const Prior<K>& prior, const Observations& data) {
    if (data.size() == 0) return {};
    std::optional<detail::Factorisation> factor =
        detail::factorise(kernels::matrix(prior.kernel, data.points(), data.points()), prior, data);
    if (!factor) {
      throw InvalidInput{detail::text("the kernel's matrix at the ", data.size(),
                                      " observed points is not finite and positive semi-definite")};
    }
    return std::move(*factor);
  }

  [[nodiscard]] Eigen::MatrixXd covariance_given(Eigen::MatrixXd own, Eigen::MatrixXd cross) const {
    detail::whiten(factor_.lower, cross);
    detail::add_product(own, detail::Panels{cross}, cross, -1);
    detail::set_scaled(own.data(), prior_.amplitude(), own.data(), own.size());
    return own;
  }

  /// Turns a row of k(x, sites) into the covariance of a call at x with the sites.
  void add_shared_noise(Eigen::MatrixXd& cross, Index row, const Observations::Site& call) const {
    for (Index j = 0; call.seed && j < data_.size(); ++j)
      cross(row, j) += prior_.shared_noise(call, data_.site(j), cross(row, j));
  }

  void solve_for_weights() { weights_ = solve(detail::residuals(data_, prior_.shift)); }

  /// A new site adds a row to L.
  std::optional<RankOneUpdate> extend(const Eigen::VectorXd& point, const Observations::Site& site,
                                      double diagonal, double noise) {
    const Index size = data_.size();
    Eigen::MatrixXd against = against_sites(detail::as_row(point));
    add_shared_noise(against, 0, site);
    const Eigen::VectorXd cross = against.row(0);
    const Eigen::VectorXd row = detail::solve_lower(factor_.lower, cross);
    const double spread =
        diagonal + prior_.shared_noise(site, site, diagonal) + noise - detail::dot(row, row);
    if (!(std::isfinite(spread) && spread > noise / 2)) return std::nullopt;

    RankOneUpdate update{
        detail::joined(-detail::solve_upper(factor_.lower, row), detail::filled_vector(1, 1)),
        (site.sample.mean - prior_.shift - detail::dot(cross, weights_)) / spread,
        prior_.amplitude() / spread};
    if (factor_.lower.rows() == size) {
      Eigen::MatrixXd roomier = detail::filled_matrix(size + 20 + size / 16, size + 20 + size / 16);
      for (Index j = 0; j < size; ++j) std::copy_n(&factor_.lower(j, j), size - j, &roomier(j, j));
      factor_.lower = std::move(roomier);
    }
    for (Index j = 0; j < size; ++j) factor_.lower(size, j) = row[j];
    factor_.lower(size, size) = std::sqrt(spread);
    factor_.noise.push_back(noise);
    return update;
  }

  /// A repeat moves site j's mean and lowers its noise: C loses drop·e_j e_jᵀ, which downdates L.
  std::optional<RankOneUpdate> repeat(Index j, double moved, double noise) {
    const Index size = data_.size();
    const double drop = std::max(factor_.noise[j] - noise, 0.0);
    Eigen::VectorXd removed = detail::filled_vector(size);
    removed[j] = 1;
    const Eigen::VectorXd column = solve(removed);
    const double remaining = 1 - drop * column[j];
    if (!(remaining > 1e-4)) return std::nullopt;

    Eigen::MatrixXd& lower = factor_.lower;
    removed[j] = std::sqrt(drop);
    for (Index k = j; k < size; ++k) {
      const double sine = removed[k] / lower(k, k);
      const double cosine = std::sqrt(1 - sine * sine);
      if (!(cosine > 0)) return std::nullopt;
      double* const own = &lower(k, k);
      detail::add_scaled(own, -sine, &removed[k], size - k);
      detail::set_scaled(own, 1 / cosine, own, size - k);
      detail::set_scaled(&removed[k], cosine, &removed[k], size - k);
      detail::add_scaled(&removed[k], -sine, own, size - k);
    }
    factor_.noise[j] = noise;
    const double step = drop / remaining;
    return RankOneUpdate{column, moved + step * (weights_[j] + column[j] * moved),
                         prior_.amplitude() * step};
  }

  Prior<K> prior_;
  Observations data_;
  detail::Factorisation factor_;
  Eigen::VectorXd weights_;
};

}  // namespace arise
