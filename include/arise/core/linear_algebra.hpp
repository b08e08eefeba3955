#pragma once

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/panels.hpp>
#include <arise/core/types.hpp>

// Dense products and solves. They use one thread, so their rounding never depends on the count.
// Those on matrices run twice as fast as Eigen's in a portable build; those on one vector are no
// faster, but each of Eigen's adds about 0.4 s to a compile.
namespace arise::detail {

/// a bᵀ
[[gnu::noinline]] inline Eigen::MatrixXd multiply_transposed(const MatrixView& a,
                                                             const MatrixView& b) {
  Eigen::MatrixXd out = filled_matrix(a.rows(), b.rows());
  add_product(out, Panels{a}, b);
  return out;
}

/// The lower triangle of a aᵀ.
inline Eigen::MatrixXd lower_square(const MatrixView& a) {
  Eigen::MatrixXd out = filled_matrix(a.rows(), a.rows());
  add_product(out, Panels{a}, a, 1, Entries::lower);
  return out;
}

/// a v
[[gnu::noinline]] inline Eigen::VectorXd multiply(const Eigen::MatrixXd& a,
                                                  const Eigen::VectorXd& v) {
  Eigen::VectorXd out = filled_vector(a.rows());
  for (Index j = 0; j < a.cols(); ++j)
    add_scaled(out.data(), v[j], a.data() + j * a.rows(), a.rows());
  return out;
}

/// A solve takes this many rows at a time, which stay in the cache and make whole panels of any
/// instruction set.
inline constexpr Index solved_together = 48;

/// rows = rows L⁻ᵀ
[[gnu::noinline]] inline void whiten(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> rows) {
  for (Index first = 0; first < rows.rows() && rows.cols() > 0; first += solved_together) {
    Panels part{rows.block(first, 0, std::min(solved_together, rows.rows() - first), rows.cols())};
    whiten(lower, part);
    for (Index k = 0; k < rows.cols(); ++k) part.get_column(k, &rows(first, k));
  }
}

/// Replaces the lower triangle of `matrix` by L, where matrix = L Lᵀ. False if there is no such L.
[[nodiscard]] inline bool cholesky(Eigen::MatrixXd& matrix) {
  constexpr Index step = 12;
  const Index size = matrix.rows();
  for (Index first = 0; first < size; first += step) {
    const Index end = std::min(first + step, size);
    add_product(matrix.block(first, first, size - first, end - first),
                Panels{matrix.block(first, 0, size - first, first)},
                matrix.block(first, 0, end - first, first), -1);
    for (Index j = first; j < end; ++j) {
      if (!std::isfinite(matrix(j, j)) || matrix(j, j) <= 0) return false;
      const double inverse = 1 / std::sqrt(matrix(j, j));
      for (Index i = j; i < end; ++i) matrix(i, j) *= inverse;
      for (Index k = j + 1; k < end; ++k) {
        const double share = matrix(k, j);
        for (Index i = k; i < end; ++i) matrix(i, k) -= share * matrix(i, j);
      }
    }
    whiten(matrix.block(first, first, end - first, end - first),
           matrix.block(end, first, size - end, end - first));
  }
  return true;
}

/// L⁻¹ v
[[gnu::noinline]] inline Eigen::VectorXd solve_lower(const Eigen::MatrixXd& lower,
                                                     Eigen::VectorXd v) {
  for (Index j = 0; j < v.size(); ++j) {
    v[j] /= lower(j, j);
    add_scaled(&v[j] + 1, -v[j], &lower(j, j) + 1, v.size() - j - 1);
  }
  return v;
}

/// L⁻ᵀ v
[[gnu::noinline]] inline Eigen::VectorXd solve_upper(const Eigen::MatrixXd& lower,
                                                     Eigen::VectorXd v) {
  for (Index j = v.size() - 1; j >= 0; --j) {
    v[j] = (v[j] - dot(&lower(j, j) + 1, &v[j] + 1, v.size() - j - 1)) / lower(j, j);
  }
  return v;
}

/// (L Lᵀ)⁻¹ v
[[gnu::noinline]] inline Eigen::VectorXd solve_factored(const Eigen::MatrixXd& lower,
                                                        const Eigen::VectorXd& v) {
  return solve_upper(lower, solve_lower(lower, v));
}

/// |L⁻¹ r|² for each row r.
inline Eigen::VectorXd whitened_norms(const Eigen::MatrixXd& lower, const Eigen::MatrixXd& rows) {
  Eigen::VectorXd norms = filled_vector(rows.rows());
  if (rows.rows() == 1) {
    const Eigen::VectorXd white = solve_lower(lower, rows.row(0));
    norms[0] = dot(white.data(), white.data(), white.size());
    return norms;
  }
  for (Index first = 0; first < rows.rows() && rows.cols() > 0; first += solved_together) {
    Panels part{rows.block(first, 0, std::min(solved_together, rows.rows() - first), rows.cols())};
    whiten(lower, part);
    squared_norms(part, &norms[first]);
  }
  return norms;
}

/// Replaces L in the lower triangle by that of (L Lᵀ)⁻¹ = L⁻ᵀ L⁻¹, a band of rows at a time. The
/// upper triangle holds the rows of L⁻ᵀ so far.
inline void invert_factored(Eigen::MatrixXd& matrix) {
  const Index size = matrix.rows();
  for (Index first = 0; first < size; first += Panels::strip()) {
    const Index rest = size - first;
    const Index count = std::min(Panels::strip(), rest);
    Eigen::MatrixXd root = filled_matrix(count, rest);
    for (Index k = 0; k < count; ++k) root(k, k) = 1;
    Panels band{root};
    whiten(matrix.block(first, first, rest, rest), band);
    for (Index k = 0; k < rest; ++k) band.get_column(k, &root(0, k));
    for (Index k = count; k < rest; ++k) band.get_column(k, &matrix(first, first + k));
    for (Index k = 0; k < first + count; ++k) fill(&matrix(first, k), 0, count);
    add_product(matrix.block(first, 0, count, first), band, matrix.block(0, first, first, rest));
    add_product(matrix.block(first, first, count, count), band, root);
  }
}

}  // namespace arise::detail
