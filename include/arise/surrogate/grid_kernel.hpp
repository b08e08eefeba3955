#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/linear_algebra.hpp>
#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/encoding.hpp>
#include <arise/surrogate/factor_tables.hpp>
#include <arise/surrogate/factored_cross.hpp>
#include <arise/surrogate/patterns.hpp>

namespace arise::detail {

/// A kernel with fixed hyperparameters, evaluated between a grid and sites. A product over the
/// players takes the fast path, through per-player tables; any other kernel goes tile by tile.
/// Tiles may be handed over from several threads at once.
template <Kernel K>
class GridKernel {
 public:
  /// Receives the first position of a tile, k(x, x) there, and k(x, sites).
  using TileWork = std::function<void(Index, const Eigen::VectorXd&, const Eigen::MatrixXd&)>;

  GridKernel(Encoding encoding, const K& kernel) : encoding_{std::move(encoding)}, kernel_{kernel} {
    set_kernel(kernel);
  }

  void set_kernel(const K& kernel) {
    kernel_ = kernel;
    const ProfileSpace& space = encoding_.space();
    const auto* const product = as_product(kernel_);
    bool fits =
        product != nullptr && !encoding_.has_features() &&
        std::ssize(product->factors()) == space.players() + (encoding_.view().ordered ? 1 : 0);
    for (Index i = 0; fits && i < space.players(); ++i)
      fits = product->factors()[i].dimension == space.actions(i).dimension();
    tables_.reset();
    if (fits) tables_.emplace(encoding_, *product);
    share_ = 0;
    if (fits && encoding_.view().ordered)
      share_ = 1 - product->factors().back().kernel(filled_vector(1), filled_vector(1, 1));
  }

  [[nodiscard]] const Encoding& encoding() const { return encoding_; }
  [[nodiscard]] bool is_product() const { return tables_.has_value(); }

  /// Hands `work` Σ_j weights_j k(x, site_j) at each position of `grid`.
  void sum(const Grid& grid, Index viewer, const Sites& sites, const Eigen::VectorXd& weights,
           const RunWork& work) const {
    if (!is_tabled(grid, sites)) {
      tiles(grid, viewer, sites,
            [&](Index first, const Eigen::VectorXd&, const Eigen::MatrixXd& cross) {
              work(first, {multiply(cross, weights).data(), cross.rows()});
            });
    } else if (grid.axes().size() == 1) {
      work(0, {line_sum(grid, sites, weights).data(), grid.size()});
    } else {
      factored_sum(grid, sites, weights, work);
    }
  }

  /// The same, plus `offset`, as one array.
  [[nodiscard]] Eigen::ArrayXd sum(const Grid& grid, Index viewer, const Sites& sites,
                                   const Eigen::VectorXd& weights, double offset) const {
    Eigen::ArrayXd out(grid.size());
    sum(grid, viewer, sites, weights, [&](Index first, const Run& part) {
      std::copy_n(part.data(), part.size(), &out[first]);
      shift_and_scale(&out[first], offset, 1, part.size());
    });
    return out;
  }

  /// Calls `work` on cache-sized tiles that cover `grid`.
  void tiles(const Grid& grid, Index viewer, const Sites& sites, const TileWork& work) const {
    if (!is_tabled(grid, sites)) {
      for_each_tile(grid.size(), tile_rows, [&](Index first, Index count) {
        const Eigen::MatrixXd points = encoding_.points(grid, first, count, viewer);
        work(first, kernels::diagonal(kernel_, points),
             sites.size() > 0 ? kernels::matrix(kernel_, points, sites.points)
                              : Eigen::MatrixXd(count, 0));
      });
      return;
    }
    const FactoredCross cross = factored(grid, sites);
    const FactoredCross diagonal = factored_diagonal(grid);
    const std::shared_ptr<const Patterns> by_pattern = patterns(grid);
    for_each_tile(grid.size(), tile_rows, [&](Index first, Index count) {
      Eigen::MatrixXd rows = cross.rows(first, count);
      if (by_pattern) apply_patterns(rows, first, *by_pattern, sites);
      work(first, diagonal.rows(first, count), rows);
    });
  }

 private:
  static constexpr Index tile_rows = 2 * solved_together;

  [[nodiscard]] bool is_tabled(const Grid& grid, const Sites& sites) const {
    return is_product() && sites.size() > 0 &&
           std::all_of(grid.axes().begin(), grid.axes().end(), [](const Grid::Axis& axis) {
             return axis.actions.size() <= most_tabled_actions;
           });
  }

  /// Null if the kernel does not care who bids more.
  [[nodiscard]] std::shared_ptr<const Patterns> patterns(const Grid& grid) const {
    if (share_ == 0) return nullptr;
    if (grid.is_whole() && whole_patterns_) return whole_patterns_;
    auto found = std::make_shared<const Patterns>(encoding_, grid);
    if (grid.is_whole()) whole_patterns_ = found;
    return found;
  }

  [[nodiscard]] FactoredCross factored(const Grid& grid, const Sites& sites) const {
    std::vector<Table> tables(grid.axes().size());
    for (Index k = 0; k < std::ssize(tables); ++k)
      tables[k] = tables_->table(grid.axes()[k].player, grid, sites);
    return {tables_->fixed(grid, sites), std::move(tables)};
  }

  /// k(x, x), as if it were the column of one site.
  [[nodiscard]] FactoredCross factored_diagonal(const Grid& grid) const {
    Eigen::VectorXd fixed = filled_vector(1, 1);
    std::vector<Table> tables;
    for (Index i = 0; i < encoding_.space().players(); ++i) {
      if (grid.axis(i) != nullptr) {
        tables.push_back(Table::of(tables_->diagonal(i, grid)));
      } else {
        fixed[0] *= tables_->diagonal(i, grid)[0];
      }
    }
    return {std::move(fixed), std::move(tables)};
  }

  /// Multiplies the kernel's rows, from position `first` on, by its last factor.
  void apply_patterns(Eigen::MatrixXd& rows, Index first, const Patterns& by_pattern,
                      const Sites& sites) const {
    std::vector<Eigen::VectorXd> factors(Encoding::most_patterns);
    for (Index j = 0; j < sites.size(); ++j) {
      const Index pattern = Patterns::of(sites.points, j);
      Eigen::VectorXd& factor = factors[pattern];
      if (factor.size() == 0) {
        factor = filled_vector(rows.rows(), 1 - share_);
        for (const std::uint32_t k : by_pattern.members(pattern, first, rows.rows()))
          factor[k - first] = 1;
      }
      multiply_by(&rows(0, j), factor.data(), rows.rows());
    }
  }

  [[nodiscard]] Eigen::VectorXd line_sum(const Grid& line, const Sites& sites,
                                         const Eigen::VectorXd& weights) const {
    if (share_ > 0) {
      Eigen::MatrixXd rows = factored(line, sites).rows(0, line.size());
      apply_patterns(rows, 0, *patterns(line), sites);
      return multiply(rows, weights);
    }
    // Sites with one action of the mover's share a column, which is read once.
    const Table table = tables_->table(line.axes().front().player, line, sites);
    const Eigen::VectorXd fixed = tables_->fixed(line, sites);
    std::vector<double> by_slot(std::max(line.size(), sites.size()));
    for (Index j = 0; j < sites.size(); ++j) by_slot[table.slot[j]] += weights[j] * fixed[j];
    Eigen::VectorXd out = filled_vector(line.size());
    for (Index j = 0; j < sites.size(); ++j) {
      const double weight = std::exchange(by_slot[table.slot[j]], 0);
      if (weight != 0) add_scaled(out.data(), weight, table.column[j], out.size());
    }
    return out;
  }

  /// The weights of each pattern's sites, with zeros for the others; empty where it has none.
  [[nodiscard]] std::vector<Eigen::VectorXd> by_site_pattern(const Sites& sites,
                                                             const Eigen::VectorXd& weights) const {
    if (share_ == 0) return {weights};
    std::vector<Eigen::VectorXd> parts(Encoding::most_patterns);
    for (Index j = 0; j < sites.size(); ++j) {
      Eigen::VectorXd& part = parts[Patterns::of(sites.points, j)];
      if (part.size() == 0) part = filled_vector(sites.size());
      part[j] = (1 - share_) * weights[j];
    }
    return parts;
  }

  /// Every site counts by 1 - share. What one pattern's sites add to the running total then counts
  /// again, by share / (1 - share), at the positions of that pattern.
  void factored_sum(const Grid& grid, const Sites& sites, const Eigen::VectorXd& weights,
                    const RunWork& work) const {
    const FactoredCross cross = factored(grid, sites);
    const std::shared_ptr<const Patterns> by_pattern = patterns(grid);
    const std::vector<Eigen::VectorXd> parts = by_site_pattern(sites, weights);
    std::vector<std::pair<Index, FactoredCross::Terms>> sums;
    for (Index pattern = 0; pattern < std::ssize(parts); ++pattern) {
      if (parts[pattern].size() > 0) sums.emplace_back(pattern, cross.terms(parts[pattern]));
    }
    const Index height = cross.trailing_rows();
    const double again = share_ / (1 - share_);
    for_each_tile(cross.leading_rows(), 32, [&](Index leading, Index count) {
      const Index first = leading * height;
      Eigen::MatrixXd total = filled_matrix(height, count);
      Eigen::VectorXd extra = filled_vector(by_pattern ? total.size() : 0);
      for (const auto& [pattern, terms] : sums) {
        std::span<const std::uint32_t> members;
        if (by_pattern) members = by_pattern->members(pattern, first, total.size());
        for (const std::uint32_t k : members) extra[k - first] = total(k - first);
        FactoredCross::add(total, terms, leading);
        for (const std::uint32_t k : members)
          extra[k - first] = total(k - first) - extra[k - first];
      }
      add_scaled(total.data(), again, extra.data(), extra.size());
      work(first, {total.data(), total.size()});
    });
  }

  Encoding encoding_;
  K kernel_;
  std::optional<FactorTables> tables_;
  /// The last factor of an ordered encoding is 1 within a pattern, and 1 - share between two.
  double share_ = 0;
  mutable std::shared_ptr<const Patterns> whole_patterns_;
};

}  // namespace arise::detail
