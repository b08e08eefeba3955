#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

/// Linear equations for Gauss-Jordan elimination. The entry after the last variable's is the
/// right-hand side.
class Tableau {
 public:
  Tableau(Index equations, Index variables) : entries_{filled_matrix(variables + 1, equations)} {}

  [[nodiscard]] Index equations() const { return entries_.cols(); }
  [[nodiscard]] Index variables() const { return entries_.rows() - 1; }
  double& operator()(Index equation, Index variable) { return entries_(variable, equation); }
  double operator()(Index equation, Index variable) const { return entries_(variable, equation); }

  /// Leaves `variable` in `equation` alone, with the coefficient 1.
  void pivot(Index equation, Index variable) {
    double* const row = &entries_(0, equation);
    set_scaled(row, 1 / row[variable], row, entries_.rows());
    row[variable] = 1;
    for (Index other = 0; other < equations(); ++other) {
      const double share = entries_(variable, other);
      if (other != equation && share != 0)
        add_scaled(&entries_(0, other), -share, row, entries_.rows());
    }
  }

  /// The solution of a square system, unless it is singular. This uses up the tableau. Eigen's LU
  /// takes a third less time to run, but adds 3 s to a compile.
  std::optional<Eigen::VectorXd> solve() {
    for (Index k = 0; k < variables(); ++k) {
      Index largest = k;
      for (Index e = k; e < equations(); ++e) {
        if (std::abs(entries_(k, e)) > std::abs(entries_(k, largest))) largest = e;
      }
      if (!std::isnormal(entries_(k, largest))) return std::nullopt;
      if (largest != k)
        std::swap_ranges(&entries_(0, k), &entries_(0, k) + entries_.rows(), &entries_(0, largest));
      pivot(k, k);
    }
    return entries_.row(variables());
  }

 private:
  /// One equation a column.
  Eigen::MatrixXd entries_;
};

}  // namespace arise::detail
