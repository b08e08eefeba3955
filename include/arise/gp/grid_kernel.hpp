#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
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
    bool fits = product != nullptr &&
                std::ssize(product->factors()) == players() + (encoding_.ordered() ? 1 : 0);
    for (Index i = 0; fits && i < players(); ++i) {
      fits = product->factors()[i].dimension == actions(i).dimension();
    }
    product_ = fits ? product : nullptr;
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
    const FactoredCross cross = factored(grid, sites);
    if (!encoding_.ordered()) return cross.sum(weights);

    const std::array<Eigen::VectorXd, 3> factors = order_factors(sites);
    const std::array<Eigen::ArrayXd, 3> sums{cross.sum(weights.cwiseProduct(factors[0])),
                                             cross.sum(weights.cwiseProduct(factors[1])),
                                             cross.sum(weights.cwiseProduct(factors[2]))};
    const Eigen::MatrixXd first = varying_actions(grid, 0);
    const Eigen::MatrixXd second = varying_actions(grid, 1);
    Eigen::ArrayXd out(grid.size());
    Index k = 0;
    for (const double a : first.col(0)) {
      for (const double b : second.col(0)) {
        out[k] = sums[region(Encoding::order(a, b))][k];
        ++k;
      }
    }
    return out;
  }

  /// Calls `work` on cache-sized tiles that cover `grid`, perhaps from several threads.
  void tiles(const Grid& grid, const Sites& sites, const TileWork& work) const {
    std::optional<FactoredCross> cross;
    std::array<Eigen::VectorXd, 3> factors;
    if (is_tabled(grid, sites)) cross = factored(grid, sites);
    if (cross && encoding_.ordered()) factors = order_factors(sites);
    for_each_tile(grid.size(), tile_rows, [&](Index first, Index count) {
      const Eigen::MatrixXd points = encoding_.points(grid, first, count);
      if (sites.size() == 0) return work(first, points, Eigen::MatrixXd(count, 0));
      if (!cross) return work(first, points, kernel_.matrix(points, sites.points));
      Eigen::MatrixXd rows = cross->rows(first, count);
      for (Index j = 0; encoding_.ordered() && j < rows.cols(); ++j) {
        for (Index k = 0; k < count; ++k) rows(k, j) *= factors[region(points(k, 2))][j];
      }
      return work(first, points, std::move(rows));
    });
  }

 private:
  static constexpr Index tile_rows = 192;
  /// Past this, a player's table would be a large part of the N × t matrix.
  static constexpr Index most_tabled_actions = 4096;

  [[nodiscard]] Index players() const { return encoding_.space().players(); }
  [[nodiscard]] const ActionSet& actions(Index i) const { return encoding_.space().actions(i); }
  [[nodiscard]] const AnyKernel& factor(Index i) const { return product_->factors()[i].kernel; }
  static std::size_t region(double order) { return static_cast<std::size_t>(order + 1); }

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

  /// The last factor between each sign, from -1 to 1, and the sites.
  [[nodiscard]] std::array<Eigen::VectorXd, 3> order_factors(const Sites& sites) const {
    const Eigen::MatrixXd table =
        factor(2).matrix(sites.points.col(2), Eigen::VectorXd::LinSpaced(3, -1, 1));
    return {table.col(0), table.col(1), table.col(2)};
  }

  [[nodiscard]] FactoredCross factored(const Grid& grid, const Sites& sites) const {
    Eigen::VectorXd fixed = Eigen::VectorXd::Ones(sites.size());
    std::vector<Eigen::MatrixXd> tables;
    for (Index i = 0; i < players(); ++i) {
      const auto action_at = [&](Index j) { return sites.indices[j * players() + i]; };
      if (actions(i).size() > most_tabled_actions) {
        const Eigen::MatrixXd at_sites =
            sites.points.middleCols(encoding_.first_column(i), actions(i).dimension());
        fixed.array() *=
            factor(i).matrix(at_sites, encoding_.scaled(i, varying_actions(grid, i))).array();
      } else if (grid.axis(i) == nullptr) {
        const Eigen::VectorXd& against = column(i, grid.base().index(i));
        for (Index j = 0; j < sites.size(); ++j) fixed[j] *= against[action_at(j)];
      } else {
        Eigen::MatrixXd& table = tables.emplace_back(actions(i).size(), sites.size());
        for (Index j = 0; j < sites.size(); ++j) table.col(j) = column(i, action_at(j));
      }
    }
    return {std::move(fixed), std::move(tables)};
  }

  /// k_i(every action, `action`), computed once.
  const Eigen::VectorXd& column(Index i, Index action) const {
    columns_[i].resize(actions(i).size());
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
  mutable std::vector<std::vector<Eigen::VectorXd>> columns_;
};

}  // namespace arise::detail
