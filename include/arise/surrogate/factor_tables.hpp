#pragma once

#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/kernels/player_product.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/encoding.hpp>

namespace arise::detail {

/// One factor between `rows` actions and the sites. Sites of one slot have the same column.
struct Table {
  Index rows = 0;
  std::vector<const double*> column{};
  std::vector<Index> slot{};
  /// Set if nothing else keeps the columns alive.
  std::shared_ptr<const Eigen::MatrixXd> storage{};

  /// With a column for each site.
  static Table of(Eigen::MatrixXd matrix) {
    Table out{matrix.rows(), std::vector<const double*>(matrix.cols()),
              std::vector<Index>(matrix.cols())};
    out.storage = std::make_shared<const Eigen::MatrixXd>(std::move(matrix));
    for (Index j = 0; j < out.storage->cols(); ++j) {
      out.column[j] = out.storage->data() + j * out.rows;
      out.slot[j] = j;
    }
    return out;
  }
};

/// Past this, a player's table would be a large part of the N × t matrix.
inline constexpr Index most_tabled_actions = 4096;

/// Every player's model has a table for every other player, so those must be smaller still.
inline constexpr Index most_tabled_for_others = 256;

/// The factors of a product over the players, with each listed action's column computed once.
class FactorTables {
 public:
  FactorTables(Encoding encoding, const PlayerProduct& kernel)
      : encoding_{std::move(encoding)},
        factors_{kernel.factors()},
        scaled_(players()),
        columns_(players()) {}

  /// Player i's factor between their actions in `grid` and the sites.
  [[nodiscard]] Table table(Index i, const Grid& grid, const Sites& sites) const {
    if (!is_listed(i)) return Table::of(direct(i, grid, sites));
    Table out{actions(i).size(), std::vector<const double*>(sites.size()),
              std::vector<Index>(sites.size())};
    for (Index j = 0; j < sites.size(); ++j) {
      out.slot[j] = sites.indices[j * players() + i];
      out.column[j] = column(i, out.slot[j]);
    }
    return out;
  }

  /// For each site, the product of the factors of the players who have no axis in `grid`.
  [[nodiscard]] Eigen::VectorXd fixed(const Grid& grid, const Sites& sites) const {
    const Index n = players();
    Eigen::VectorXd out = filled_vector(sites.size(), 1);
    for (Index i = 0; i < n; ++i) {
      if (grid.axis(i) != nullptr) continue;
      if (actions(i).count() <= most_tabled_for_others) {
        const double* const against = column(i, grid.base().index(i));
        for (Index j = 0; j < out.size(); ++j) out[j] *= against[sites.indices[j * n + i]];
      } else {
        const Eigen::MatrixXd against = direct(i, grid, sites);
        for (Index j = 0; j < out.size(); ++j) out[j] *= against(j);
      }
    }
    return out;
  }

  /// k_i(a, a) for each of player i's actions in `grid`.
  [[nodiscard]] Eigen::VectorXd diagonal(Index i, const Grid& grid) const {
    return factors_[i].kernel.diagonal(points(i, grid));
  }

 private:
  [[nodiscard]] Index players() const { return encoding_.space().players(); }
  [[nodiscard]] const ActionSet& actions(Index i) const { return encoding_.space().actions(i); }
  [[nodiscard]] bool is_listed(Index i) const { return actions(i).count() <= most_tabled_actions; }

  [[nodiscard]] Eigen::MatrixXd points(Index i, const Grid& grid) const {
    const Grid::Axis* const axis = grid.axis(i);
    return encoding_.scaled(i,
                            axis != nullptr ? axis->actions.rows() : as_row(grid.base().action(i)));
  }

  [[nodiscard]] Eigen::MatrixXd direct(Index i, const Grid& grid, const Sites& sites) const {
    return factors_[i].kernel.matrix(
        points(i, grid),
        columns_of(sites.points, encoding_.first_column(i), actions(i).dimension()));
  }

  /// k_i(every action, `action`)
  const double* column(Index i, Index action) const {
    if (columns_[i].empty()) {
      columns_[i].resize(actions(i).size());
      scaled_[i] = encoding_.scaled(i, actions(i).rows());
    }
    Eigen::MatrixXd& kept = columns_[i][action];
    if (kept.size() == 0) {
      kept = factors_[i].kernel.matrix(scaled_[i], scaled_[i].middleRows(action, 1));
    }
    return kept.data();
  }

  Encoding encoding_;
  std::vector<PlayerProduct::Factor> factors_;
  mutable std::vector<Eigen::MatrixXd> scaled_;
  mutable std::vector<std::vector<Eigen::MatrixXd>> columns_;
};

}  // namespace arise::detail
