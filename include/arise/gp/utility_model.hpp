#pragma once

#include <numeric>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/space/tape.hpp>
#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/gp/gaussian_process.hpp>
#include <arise/gp/grid_kernel.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/model_selection.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// A Gaussian process for one utility, addressed by profiles and grids. Each player who shares it
/// has a seat, from which profiles are encoded their way.
class UtilityModel {
 public:
  UtilityModel(const Encoding& encoding, std::vector<AnyKernel> starts)
      : starts_{std::move(starts)}, gp_{starts_.front()} {
    add_seat(encoding);
    // A kernel of the wrong dimension throws now, before any simulator call.
    const Eigen::MatrixXd origin = filled_matrix(1, encoding.dimension());
    static_cast<void>(starts_.front().matrix(origin, origin));
  }

  Index add_seat(const Encoding& encoding) {
    seats_.emplace_back(encoding, gp_.prior().kernel);
    return std::ssize(seats_) - 1;
  }

  [[nodiscard]] const GaussianProcess<AnyKernel>& process() const { return gp_; }
  [[nodiscard]] const Encoding& encoding(Index seat) const { return seats_[seat].encoding(); }
  [[nodiscard]] const Sites& sites() const { return sites_; }
  [[nodiscard]] bool on_fast_path() const { return seats_.front().is_product(); }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise() const { return gp_.prior().amplitude() * noise_floor(1); }
  [[nodiscard]] double learnt_noise() const {
    return gp_.prior().noise_variance * gp_.prior().scale * gp_.prior().scale;
  }

  /// Notes how far a result is from its prediction, before it is added.
  void compare(Index seat, const Profile& x, double value, std::optional<double> variance) {
    if (awaited_) return;
    const Eigen::MatrixXd point = encoding(seat).points({x});
    const double expected =
        gp_.variance(point)[0] + variance.value_or(learnt_noise()) + least_noise();
    surprise_ = std::max(surprise_, std::abs(value - gp_.mean(point)[0]) / std::sqrt(expected));
  }

  std::optional<RankOneUpdate> add(Index seat, const Profile& x, double value,
                                   std::optional<double> variance) {
    const Eigen::VectorXd point = encoding(seat).points({x}).row(0);
    if (awaited_) gp_.store(point, value, variance);
    std::optional<RankOneUpdate> update = awaited_ ? std::nullopt : gp_.add(point, value, variance);
    if (gp_.data().size() > sites_.size()) {
      sites_.append(encoding(seat), {x});
      profiles_.push_back(x);
    }
    return update;
  }

  /// The profiles simulated once whose result the model puts down to unlikely noise.
  [[nodiscard]] std::vector<Profile> outliers() const {
    const Eigen::VectorXd distance = misfit() / std::sqrt(gp_.prior().amplitude());
    std::vector<Profile> found;
    for (Index j = 0; j < distance.size(); ++j) {
      if (distance[j] > 4 && gp_.data().site(j).sample.count == 1) found.push_back(profiles_[j]);
    }
    return found;
  }

  [[nodiscard]] bool is_fitted(int calls) const { return fitted_at_ == calls; }

  [[nodiscard]] bool fit_is_due(int calls, const ModelOptions& options) const {
    // Each seat is another chance to be surprised, so a shared model takes more to surprise.
    const double threshold = seats_.size() > 1 ? great_surprise : some_surprise;
    return surprise_ > threshold || calls >= options.refit_growth * fitted_at_;
  }

  /// Data that never vary are given `fallback_scale`.
  void fit(int calls, const ModelOptions& options, double fallback_scale, Random random) {
    Prior<AnyKernel> prior = gp_.prior();
    if (options.standardise) prior.standardise(gp_.data(), fallback_scale);
    if (options.fitting != Fitting::fixed) {
      const Observations sample = fitting_sample(gp_.data(), misfit(), random.stream(0));
      const Random restarts = random.stream(1);
      auto [best, start] = best_fit(prior, starts_, starts_to_try(sample.size(), random), sample, options,
                       is_wide() ? 0.3 : 0.01, restarts);
      prior = std::move(best);
      start_ = start.value_or(start_);
    }
    set_prior(std::move(prior));
    fitted_at_ = calls;
    surprise_ = 0;
  }

  /// Results are only stored from here on, until `catch_up` with this many calls.
  void defer(int calls) {
    awaited_ = gp_.prior();
    fitted_at_ = calls;
  }

  void catch_up(int calls) {
    if (awaited_ && calls == fitted_at_) set_prior(*std::exchange(awaited_, std::nullopt));
  }

  void forget_fit() { fitted_at_ = 0; }

  /// The last fit. A new model that reads it defers the calls that the fit had.
  void record(Tape& tape) {
    Prior<AnyKernel> prior = gp_.prior();
    std::vector<double> values;
    for (const Hyperparameter& each : prior.kernel.hyperparameters()) values.push_back(each.value);
    tape.new_row();
    tape(fitted_at_, start_, values, prior.signal_variance, prior.noise_variance, prior.shift, prior.scale);
    if (!tape.reads() || fitted_at_ == 0) return;
    prior.kernel = starts_.at(start_);
    prior.kernel.set_hyperparameters(values);
    awaited_ = std::move(prior);
  }

  /// Σ_j weights_j k(·, site_j) over the observed sites.
  void sum(Index seat, const Grid& grid, const Eigen::VectorXd& weights,
           const RunWork& work) const {
    seats_[seat].sum(grid, sites_, weights, work);
  }

  /// offset + Σ_j weights_j k(·, site_j) over the observed sites.
  [[nodiscard]] Eigen::ArrayXd evaluate(Index seat, const Grid& grid,
                                        const Eigen::VectorXd& weights, double offset) const {
    return stored_sum(seat, grid, sites_, weights, offset);
  }

  [[nodiscard]] Eigen::ArrayXd evaluate(Index seat, const Expansion& function,
                                        const Grid& grid) const {
    return stored_sum(seat, grid, function.sites, function.weights, function.offset);
  }

  [[nodiscard]] Eigen::ArrayXd variance(Index seat, const Grid& grid) const {
    Eigen::ArrayXd out(grid.size());
    seats_[seat].tiles(
        grid, sites_,
        [&](Index first, const Eigen::VectorXd& diagonal, const Eigen::MatrixXd& cross) {
          std::copy_n(gp_.variance_given(diagonal, cross).data(), cross.rows(), &out[first]);
        });
    return out;
  }

  [[nodiscard]] Expansion mean_function() const {
    return {.sites = sites_, .weights = gp_.weights(), .offset = gp_.prior().shift};
  }

  /// Cov(u(·), Σ_k w_k u(profiles_k)) for each column w of `weights`.
  [[nodiscard]] std::vector<Expansion> covariance_functions(Index seat,
                                                            const std::vector<Profile>& profiles,
                                                            const Eigen::MatrixXd& weights) const {
    Sites sites = sites_;
    sites.append(encoding(seat), profiles);
    const Eigen::MatrixXd cross = gp_.against_sites(sites.points.bottomRows(weights.rows()));
    std::vector<Expansion> functions;
    Eigen::VectorXd against(cross.cols());
    for (Index k = 0; k < weights.cols(); ++k) {
      for (Index j = 0; j < cross.cols(); ++j) against[j] = -cross.col(j).dot(weights.col(k));
      functions.push_back(
          {.sites = sites,
           .weights = gp_.prior().amplitude() * joined(gp_.solve(against), weights.col(k))});
    }
    return functions;
  }

  /// μ(·) + Cov(u(·), u(Z)) L⁻ᵀ e, where L Lᵀ = Cov(u(Z)) and e is standard normal: an exact draw
  /// at the anchors Z, and elsewhere the mean given that draw.
  [[nodiscard]] std::vector<Expansion> draws(Index seat, const std::vector<Profile>& anchors,
                                             Index count, Random& random) const {
    Eigen::MatrixXd root = gp_.covariance(encoding(seat).points(anchors));
    root.diagonal().array() +=
        1e-6 * root.diagonal().maxCoeff() + noise_floor(1) * gp_.prior().amplitude();
    Eigen::MatrixXd weights = filled_matrix(root.rows(), count);
    if (cholesky(root)) {  // else nothing is left to draw but rounding
      for (Index k = 0; k < count; ++k)
        weights.col(k) = solve_upper(root, random.normals(root.rows()));
    }
    std::vector<Expansion> functions = covariance_functions(seat, anchors, weights);
    for (Expansion& function : functions) {
      function.weights.head(sites_.size()) += gp_.weights();
      function.offset = gp_.prior().shift;
    }
    return functions;
  }

 private:
  /// A result this many deviations from its prediction brings the next fit forward.
  static constexpr double some_surprise = 3;
  /// This many cast doubt on the kind of kernel, too.
  static constexpr double great_surprise = 4.5;

  void set_prior(Prior<AnyKernel> prior) {
    gp_.set_prior(std::move(prior));
    for (GridKernel& seat : seats_) seat.set_kernel(gp_.prior().kernel);
  }

  [[nodiscard]] Eigen::ArrayXd stored_sum(Index seat, const Grid& grid, const Sites& sites,
                                          const Eigen::VectorXd& weights, double offset) const {
    Eigen::ArrayXd out(grid.size());
    seats_[seat].sum(grid, sites, weights, [&](Index first, const Run& sum) {
      out.segment(first, sum.size()) = sum + offset;
    });
    return out;
  }

  /// A kernel of many factors has many hyperparameters, each of which matters little.
  [[nodiscard]] bool is_wide() const { return encoding(0).blocks().size() > 4; }

  /// With many sites or factors, fits are dear, and the best start seldom changes without a
  /// surprise.
  [[nodiscard]] std::vector<Index> starts_to_try(Index sites, Random& random) const {
    std::vector<Index> all(starts_.size());
    std::iota(all.begin(), all.end(), 0);
    if (surprise_ > great_surprise || fitted_at_ == 0 || sites <= (is_wide() ? 30 : 50)) return all;
    const Index pick = random.below(std::ssize(starts_) * (is_wide() ? 3 : 1));
    return pick < std::ssize(starts_) ? std::vector{pick} : std::vector<Index>{};
  }

  /// Each site's residual in deviations of its noise, up to a common factor.
  [[nodiscard]] Eigen::VectorXd misfit() const {
    Eigen::VectorXd out = gp_.weights().cwiseAbs();
    for (Index j = 0; j < out.size(); ++j) {
      out[j] *= std::sqrt(gp_.prior().relative_noise(gp_.data().site(j)) + noise_floor(1));
    }
    return out;
  }

  std::vector<AnyKernel> starts_;
  GaussianProcess<AnyKernel> gp_;
  std::vector<GridKernel> seats_;
  Sites sites_;
  std::vector<Profile> profiles_;
  /// Which of the starts the kernel descends from.
  Index start_ = 0;
  /// Set while results are only stored.
  std::optional<Prior<AnyKernel>> awaited_;
  int fitted_at_ = 0;
  /// The greatest error of a prediction since the last fit, in deviations.
  double surprise_ = 0;
};

}  // namespace arise::detail
