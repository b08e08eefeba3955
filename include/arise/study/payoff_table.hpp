#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/games/outcome.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>

namespace arise {

/// A finite game's mean payoffs, with their errors. Profiles that differ only by swaps within a
/// role share a cell.
class PayoffTable {
 public:
  /// How many players take each role's action, for those that some do. Actions are numbered through
  /// all the roles.
  using Counts = std::vector<std::pair<Index, Index>>;

  struct Cell {
    double calls = 0;
    /// One for each entry of its counts.
    Eigen::VectorXd means{};
    /// Σ (y - mean)(y - mean)ᵀ over the calls. An estimate from elsewhere has none.
    Eigen::MatrixXd scatter{};
    /// Those of the means, if they are stated.
    Eigen::VectorXd variances{};
  };

  static constexpr double max_cells = 2e5;

  explicit PayoffTable(const ProfileSpace& space) : crowd_{require_tabulable(space)} {}

  static const ProfileSpace& require_tabulable(const ProfileSpace& space) {
    require_mixable(space);
    detail::require<TooLarge>(space.distinct_size() <= max_cells, "the game has ",
                              space.distinct_size(), " different profiles; a table takes at most ",
                              max_cells);
    return space;
  }

  [[nodiscard]] const detail::Crowd& crowd() const { return crowd_; }
  [[nodiscard]] const ProfileSpace& space() const { return crowd_.space(); }
  [[nodiscard]] const std::map<Counts, Cell>& cells() const { return cells_; }

  /// Adds this many calls that all gave `outcome`.
  void add(const Profile& x, const Outcome& outcome, double calls = 1) {
    const Counts counts = counts_of(crowd_.counts(x));
    const Index size = std::ssize(counts);
    Eigen::VectorXd paid = detail::filled_vector(size);
    Eigen::VectorXd stated = paid;
    for (Index i = 0; i < x.players(); ++i) {
      const Index k = place(counts, crowd_.role_of(i).offset + x.index(i));
      paid[k] += outcome.utilities[i] / static_cast<double>(counts[k].second);
      stated[k] = outcome.variance(i).value_or(0);
    }
    Cell& cell =
        cells_.try_emplace(counts, Cell{0, paid, detail::filled_matrix(size, size)}).first->second;

    const Eigen::VectorXd step = paid - cell.means;
    const double before = std::exchange(cell.calls, cell.calls + calls);
    cell.means += calls / cell.calls * step;
    stated *= calls;
    if (cell.variances.size() > 0) stated += before * before * cell.variances;
    if (cell.variances.size() + outcome.variances.size() > 0)
      cell.variances = stated / (cell.calls * cell.calls);
    for (Index k = 0; k < size; ++k)
      cell.scatter.col(k) += before * calls / cell.calls * step[k] * step;
  }

  /// Sets one entry of a cell to an estimate from elsewhere.
  void set(const Counts& counts, Index action, double mean, double variance) {
    Cell& cell = cells_[counts];
    cell.scatter.resize(0, 0);
    cell.means.conservativeResize(std::ssize(counts));
    cell.variances.conservativeResize(std::ssize(counts));
    cell.means[place(counts, action)] = mean;
    cell.variances[place(counts, action)] = variance;
  }

  [[nodiscard]] double mean(const Profile& x, Index player) const {
    const Counts counts = counts_of(crowd_.counts(x));
    return cells_.at(counts).means[place(counts, crowd_.role_of(player).offset + x.index(player))];
  }

  /// A profile that has no cell, if there is one.
  [[nodiscard]] std::optional<Profile> gap() const {
    if (static_cast<double>(cells_.size()) == space().distinct_size()) return std::nullopt;
    const Eigen::MatrixXd faced =
        crowd_.situations(0, detail::filled_vector(crowd_.size(), 1)).counts;
    for (Index k = 0;; ++k) {
      const Index actions = crowd_.role_of(0).actions;
      Profile x = crowd_.seated(faced.col(k / actions), 0, k % actions);
      if (!cells_.contains(counts_of(crowd_.counts(x)))) return x;
    }
  }

  /// Of one call, over all the cells that have several. Nothing if none has. If no result has ever
  /// varied, a next one may still differ as much as the cells do.
  [[nodiscard]] std::optional<double> pooled_variance() const {
    double scatter = 0;
    double freedom = 0;
    Interval means{infinity, -infinity};
    for (const auto& [counts, cell] : cells_) {
      scatter += cell.scatter.trace();
      for (const double mean : cell.means) detail::widen(means, mean);
      freedom += std::max(cell.calls - 1, 0.0) * static_cast<double>(counts.size());
    }
    if (freedom == 0) return std::nullopt;
    return scatter > 0 ? scatter / freedom : std::pow(means.width() / 2, 2);
  }

  /// Whether two players' means have the same sum in every cell, but for rounding.
  [[nodiscard]] bool has_constant_sum() const {
    Interval halves{infinity, -infinity};
    Interval means = halves;
    for (const auto& [counts, cell] : cells_) {
      detail::widen(halves, cell.means.mean());
      for (const double mean : cell.means) detail::widen(means, mean);
    }
    return space().players() == 2 && halves.width() <= 1e-6 * means.width();
  }

  /// Of a cell's means. One more call of the `pooled` variance keeps a few equal results from
  /// passing for exact.
  static Eigen::MatrixXd covariance(const Cell& cell, double pooled) {
    const bool is_stated = cell.variances.size() > 0;
    if (is_stated && (cell.calls <= 1 || cell.scatter.size() == 0))
      return cell.variances.asDiagonal();
    Eigen::MatrixXd out = cell.scatter;
    out.diagonal().array() += pooled;
    out /= cell.calls * cell.calls;
    if (is_stated) out.diagonal() = out.diagonal().cwiseMax(cell.variances);
    return out;
  }

  static Counts counts_of(const Eigen::VectorXd& all) {
    Counts counts;
    for (Index a = 0; a < all.size(); ++a) {
      if (all[a] > 0) counts.emplace_back(a, std::lround(all[a]));
    }
    return counts;
  }

 private:
  static Index place(const Counts& counts, Index action) {
    return std::lower_bound(counts.begin(), counts.end(), std::pair{action, Index{0}}) -
           counts.begin();
  }

  detail::Crowd crowd_;
  std::map<Counts, Cell> cells_;
};

}  // namespace arise
