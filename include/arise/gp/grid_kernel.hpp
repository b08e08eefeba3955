#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/linear_algebra.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/gp/factored_cross.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/space/grid.hpp>

namespace arise::detail {

/// A kernel with fixed hyperparameters, evaluated between a grid and sites. A product over the
/// players takes the fast path, through per-player tables; any other kernel goes tile by tile.
class GridKernel {
 public:
  /// Receives the first position of a tile, its points, and k(points, sites).
  using TileWork = std::function<void(Index, const Eigen::MatrixXd&, Eigen::MatrixXd)>;

  GridKernel(Encoding encoding, AnyKernel kernel)
      : encoding_{std::move(encoding)}, kernel_{std::move(kernel)}, columns_(players()) {
    const auto* const product = kernel_.as<PlayerProduct>();
    bool fits = product != nullptr && !encoding_.by_role() &&
                std::ssize(product->factors()) == players() + (encoding_.ordered() ? 1 : 0);
    for (Index i = 0; fits && i < players(); ++i) {
      fits = product->factors()[i].dimension == actions(i).dimension();
    }
    product_ = fits ? product : nullptr;
    if (fits && encoding_.ordered()) {
      pattern_share_ = 1 - factor(players())(Eigen::VectorXd::Zero(1), Eigen::VectorXd::Ones(1));
    }
  }

  [[nodiscard]] const Encoding& encoding() const { return encoding_; }
  [[nodiscard]] bool is_product() const { return product_ != nullptr; }

  /// Σ_j weights_j k(x, site_j) at each position of `grid`.
  [[nodiscard]] Eigen::ArrayXd sum(const Grid& grid, const Sites& sites,
                                   const Eigen::VectorXd& weights) const {
    if (!is_tabled(grid, sites)) {
      Eigen::ArrayXd out(grid.size());
      tiles(grid, sites, [&](Index first, const Eigen::MatrixXd&, const Eigen::MatrixXd& cross) {
        out.segment(first, cross.rows()) = multiply(cross, weights);
      });
      return out;
    }
    const Index mover = grid.axes().front().player;
    if (!grid.is_whole() && pattern_share_ == 0 && actions(mover).is_finite())
      return line_sum(grid, sites, weights);
    const FactoredCross cross = factored(grid, sites);
    if (pattern_share_ == 0) return cross.sum(weights);

    // The sites of each pattern count fully where it holds, and by 1 - share elsewhere.
    const Eigen::ArrayXd at_sites = sites.points.rightCols(1);
    const Eigen::ArrayXd on_line = grid.is_whole() ? Eigen::ArrayXd{} : patterns(grid);
    if (grid.is_whole() && whole_patterns_.size() == 0) whole_patterns_ = patterns(grid);
    const Eigen::ArrayXd& on_grid = grid.is_whole() ? whole_patterns_ : on_line;
    Eigen::ArrayXd out = cross.sum((1 - pattern_share_) * weights);
    for (const double pattern : std::set<double>(at_sites.begin(), at_sites.end())) {
      if (!(on_grid == pattern).any()) continue;
      const Eigen::ArrayXd part =
          cross.sum((at_sites == pattern).select(pattern_share_ * weights, 0));
      for (Index k = 0; k < out.size(); ++k)
        out[k] += part[k] * (on_grid[k] == pattern ? 1.0 : 0.0);
    }
    return out;
  }

  /// Calls `work` on cache-sized tiles that cover `grid`, perhaps from several threads.
  void tiles(const Grid& grid, const Sites& sites, const TileWork& work) const {
    std::optional<FactoredCross> cross;
    if (is_tabled(grid, sites)) cross = factored(grid, sites);
    for_each_tile(grid.size(), tile_rows, [&](Index first, Index count) {
      const Eigen::MatrixXd points = encoding_.points(grid, first, count);
      Eigen::MatrixXd rows(count, 0);
      if (sites.size() > 0)
        rows = cross ? cross->rows(first, count) : kernel_.matrix(points, sites.points);
      if (cross && pattern_share_ > 0) {
        rows.array() *=
            factor(players()).matrix(points.rightCols(1), sites.points.rightCols(1)).array();
      }
      work(first, points, std::move(rows));
    });
  }

 private:
  static constexpr Index tile_rows = 192;
  /// Past this, a player's table would be a large part of the N × t matrix.
  static constexpr Index most_tabled_actions = 4096;

  [[nodiscard]] Index players() const { return encoding_.space().players(); }
  [[nodiscard]] const ActionSet& actions(Index i) const { return encoding_.space().actions(i); }
  [[nodiscard]] const AnyKernel& factor(Index i) const { return product_->factors()[i].kernel; }

  [[nodiscard]] bool is_tabled(const Grid& grid, const Sites& sites) const {
    return is_product() && sites.size() > 0 &&
           std::all_of(grid.axes().begin(), grid.axes().end(), [](const Grid::Axis& axis) {
             return axis.actions.size() <= most_tabled_actions;
           });
  }

  static Eigen::MatrixXd varying_actions(const Grid& grid, Index i) {
    const Grid::Axis* const axis = grid.axis(i);
    return axis != nullptr ? axis->actions.rows() : as_row(grid.base().action(i));
  }

  [[nodiscard]] Eigen::ArrayXd patterns(const Grid& grid) const {
    Eigen::ArrayXd out(grid.size());
    for_each_tile(grid.size(), 4096, [&](Index first, Index count) {
      out.segment(first, count) = encoding_.points(grid, first, count).rightCols(1);
    });
    return out;
  }

  [[nodiscard]] bool is_listed(Index i) const { return actions(i).count() <= most_tabled_actions; }

  /// For a player with no table: k_i(their actions in `grid`, each site).
  [[nodiscard]] Eigen::MatrixXd direct(Index i, const Grid& grid, const Sites& sites) const {
    return factor(i).matrix(
        encoding_.scaled(i, varying_actions(grid, i)),
        sites.points.middleCols(encoding_.first_column(i), actions(i).dimension()));
  }

  /// For each site, the product of the factors of the players who have no axis.
  [[nodiscard]] Eigen::VectorXd fixed_factors(const Grid& grid, const Sites& sites) const {
    const Index n = players();
    Eigen::VectorXd fixed = Eigen::VectorXd::Ones(sites.size());
    for (Index i = 0; i < n; ++i) {
      if (grid.axis(i) != nullptr) continue;
      if (is_listed(i)) {
        const Eigen::VectorXd& against = column(i, grid.base().index(i));
        for (Index j = 0; j < sites.size(); ++j) fixed[j] *= against[sites.indices[j * n + i]];
      } else {
        fixed.array() *= direct(i, grid, sites).row(0).transpose().array();
      }
    }
    return fixed;
  }

  /// A line's sum reads each column once, so it is not worth gathering them into a table.
  [[nodiscard]] Eigen::ArrayXd line_sum(const Grid& line, const Sites& sites,
                                        const Eigen::VectorXd& weights) const {
    const Index i = line.axes().front().player;
    const Index n = players();
    const Eigen::VectorXd fixed = fixed_factors(line, sites);
    Eigen::VectorXd by_action = Eigen::VectorXd::Zero(line.size());
    for (Index j = 0; j < sites.size(); ++j)
      by_action[sites.indices[j * n + i]] += weights[j] * fixed[j];
    Eigen::VectorXd out = Eigen::VectorXd::Zero(line.size());
    for (Index a = 0; a < line.size(); ++a) {
      if (by_action[a] != 0) out += by_action[a] * column(i, a);
    }
    return out;
  }

  [[nodiscard]] FactoredCross factored(const Grid& grid, const Sites& sites) const {
    std::vector<Table> tables;
    tables.reserve(grid.axes().size());
    for (const Grid::Axis& axis : grid.axes()) {
      if (is_listed(axis.player)) {
        tables.push_back(table(axis.player, sites));
      } else {
        Table& each = tables.emplace_back(
            Table{direct(axis.player, grid, sites), std::vector<Index>(sites.size())});
        std::iota(each.slot.begin(), each.slot.end(), Index{0});
      }
    }
    return {fixed_factors(grid, sites), std::move(tables)};
  }

  [[nodiscard]] Table table(Index i, const Sites& sites) const {
    std::vector<Index> slot_of_action(actions(i).size(), -1);
    std::vector<Index> distinct;
    std::vector<Index> slots(sites.size());
    for (Index j = 0; j < sites.size(); ++j) {
      const Index action = sites.indices[j * players() + i];
      if (slot_of_action[action] < 0) {
        slot_of_action[action] = std::ssize(distinct);
        distinct.push_back(action);
      }
      slots[j] = slot_of_action[action];
    }
    Eigen::MatrixXd columns(actions(i).size(), std::ssize(distinct));
    for (Index k = 0; k < columns.cols(); ++k) columns.col(k) = column(i, distinct[k]);
    return {std::move(columns), std::move(slots)};
  }

  /// k_i(every action, `action`), computed once.
  const Eigen::VectorXd& column(Index i, Index action) const {
    if (columns_[i].empty()) columns_[i].resize(actions(i).size());
    Eigen::VectorXd& kept = columns_[i][action];
    if (kept.size() == 0) {
      const Eigen::MatrixXd all = encoding_.scaled(i, actions(i).rows());
      kept = factor(i).matrix(all, all.row(action));
    }
    return kept;
  }

  Encoding encoding_;
  AnyKernel kernel_;
  /// Points into the immutable kernel that all copies of `kernel_` share.
  const PlayerProduct* product_ = nullptr;
  /// The last factor of an ordered encoding is 1 within a pattern, and 1 - share between two.
  double pattern_share_ = 0;
  mutable Eigen::ArrayXd whole_patterns_;
  mutable std::vector<std::vector<Eigen::VectorXd>> columns_;
};

}  // namespace arise::detail
