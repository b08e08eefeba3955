#pragma once

#include <algorithm>

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <arise/core/parallel.hpp>
#include <arise/core/types.hpp>

// Every dense product and solve goes through here, so Eigen's kernels are compiled once.
namespace arise::detail {

using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

/// out = a bᵀ
inline void multiply_transposed(const MatrixView& a, const MatrixView& b,
                                Eigen::Ref<Eigen::MatrixXd> out) {
  on_one_thread([&] { out.noalias() = a * b.transpose(); });
}

/// a v
inline Eigen::VectorXd multiply(const MatrixView& a, const Eigen::VectorXd& v) {
  Eigen::VectorXd out = Eigen::VectorXd::Zero(a.rows());
  for (Index j = 0; j < a.cols(); ++j) out += v[j] * a.col(j);
  return out;
}

/// Replaces the lower triangle of `matrix` by L, where matrix = L Lᵀ. False if there is no such L.
[[nodiscard]] inline bool cholesky(Eigen::MatrixXd& matrix) {
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor{matrix};
  return factor.info() == Eigen::Success && matrix.diagonal().allFinite();
}

/// rows = rows L⁻ᵀ
inline void whiten(const MatrixView& lower, Eigen::Ref<Eigen::MatrixXd> rows) {
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
}

/// L⁻¹ v
inline Eigen::VectorXd solve_lower(const Eigen::MatrixXd& lower, Eigen::VectorXd v) {
  for (Index j = 0; j < v.size(); ++j) {
    const Index below = v.size() - j - 1;
    v[j] /= lower(j, j);
    v.tail(below) -= v[j] * lower.col(j).tail(below);
  }
  return v;
}

/// L⁻ᵀ v
inline Eigen::VectorXd solve_upper(const Eigen::MatrixXd& lower, Eigen::VectorXd v) {
  for (Index j = v.size() - 1; j >= 0; --j) {
    const Index below = v.size() - j - 1;
    v[j] = (v[j] - lower.col(j).tail(below).dot(v.tail(below))) / lower(j, j);
  }
  return v;
}

/// (L Lᵀ)⁻¹ v
inline Eigen::VectorXd solve_factored(const Eigen::MatrixXd& lower, const Eigen::VectorXd& v) {
  return solve_upper(lower, solve_lower(lower, v));
}

/// Triangular matrices are multiplied in bands of this width, which skip most of their zeros.
inline constexpr Index band = 24;

/// L⁻ᵀ, with its zeros.
inline Eigen::MatrixXd inverse_root(const Eigen::MatrixXd& lower) {
  const Index size = lower.rows();
  Eigen::MatrixXd root = Eigen::MatrixXd::Identity(size, size);
  for (Index first = 0; first < size; first += band) {
    const Index rest = size - first;
    whiten(lower.block(first, first, rest, rest),
           root.block(first, first, std::min(band, rest), rest));
  }
  return root;
}

/// (L Lᵀ)⁻¹ = L⁻ᵀ L⁻¹
inline Eigen::MatrixXd invert_factored(const Eigen::MatrixXd& lower) {
  const Index size = lower.rows();
  const Eigen::MatrixXd root = inverse_root(lower);
  Eigen::MatrixXd inverse(size, size);
  for (Index first = 0; first < size; first += band) {
    const Index rest = size - first;
    const Index count = std::min(band, rest);
    multiply_transposed(root.block(0, first, first + count, rest),
                        root.block(first, first, count, rest),
                        inverse.block(0, first, first + count, count));
  }
  for (Index j = 0; j < size; ++j) {
    for (Index i = j + 1; i < size; ++i) inverse(i, j) = inverse(j, i);
  }
  return inverse;
}

/// The squared norm of each row.
inline Eigen::VectorXd squared_rows(const Eigen::MatrixXd& matrix) {
  Eigen::VectorXd out = Eigen::VectorXd::Zero(matrix.rows());
  for (Index j = 0; j < matrix.cols(); ++j) out += matrix.col(j).cwiseAbs2();
  return out;
}

}  // namespace arise::detail
