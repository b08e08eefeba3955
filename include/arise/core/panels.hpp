#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>

// The register-level kernel behind every matrix product and triangular solve, on Eigen's SIMD
// packets. At the sizes of a Gaussian process, Eigen's own solves reach half of this speed.
namespace arise::detail {

using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

/// One column of a panel, in three registers.
struct Strip {
  static constexpr Index size = 3 * lanes;

  Packet top;
  Packet middle;
  Packet bottom;

  static Strip filled(double value) {
    const Packet each = Eigen::internal::pset1<Packet>(value);
    return {each, each, each};
  }

  static Strip load(const double* from) {
    using Eigen::internal::ploadu;
    return {ploadu<Packet>(from), ploadu<Packet>(from + lanes), ploadu<Packet>(from + 2 * lanes)};
  }

  void store(double* to) const {
    Eigen::internal::pstoreu(to, top);
    Eigen::internal::pstoreu(to + lanes, middle);
    Eigen::internal::pstoreu(to + 2 * lanes, bottom);
  }

  /// this += a·b, entry by entry
  void add(const Strip& a, const Strip& b) {
    top = Eigen::internal::pmadd(a.top, b.top, top);
    middle = Eigen::internal::pmadd(a.middle, b.middle, middle);
    bottom = Eigen::internal::pmadd(a.bottom, b.bottom, bottom);
  }
};

/// A matrix cut into panels of `Strip::size` rows, each in one piece of memory. Zeros fill the
/// last.
class Panels {
 public:
  Panels(Index rows, Index columns)
      : rows_{rows}, columns_{columns}, data_((count() * columns + 1) * Strip::size) {
    Strip::filled(0).store(at(count(), 0));  // the kernel loads one strip ahead
  }

  explicit Panels(const MatrixView& matrix) : Panels{matrix.rows(), matrix.cols()} {
    for (Index k = 0; k < columns_; ++k) set_column(k, matrix.data() + k * matrix.outerStride());
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index count() const { return (rows_ + Strip::size - 1) / Strip::size; }
  [[nodiscard]] Index height(Index panel) const {
    return std::min(Strip::size, rows_ - panel * Strip::size);
  }

  [[nodiscard]] double* at(Index panel, Index k) {
    return data_.data() + (panel * columns_ + k) * Strip::size;
  }
  [[nodiscard]] const double* at(Index panel, Index k) const {
    return data_.data() + (panel * columns_ + k) * Strip::size;
  }

  void set_column(Index k, const double* from) {
    const Index full = rows_ / Strip::size;
    for (Index p = 0; p < full; ++p) Strip::load(from + p * Strip::size).store(at(p, k));
    if (full == count()) return;
    Strip::filled(0).store(at(full, k));
    std::copy(from + full * Strip::size, from + rows_, at(full, k));
  }

  void get_column(Index k, double* to) const {
    const Index full = rows_ / Strip::size;
    for (Index p = 0; p < full; ++p) Strip::load(at(p, k)).store(to + p * Strip::size);
    if (full < count()) std::copy_n(at(full, k), height(full), to + full * Strip::size);
  }

 private:
  Index rows_;
  Index columns_;
  Eigen::VectorXd data_;
};

/// The kernel works on this many columns of its result at once.
inline constexpr Index block_width = 4;

/// Σ_k panel(·, k)·b(c, k) over `depth` values of k, for each c below `width`.
inline std::array<Strip, block_width> block_product(const double* panel, const double* b,
                                                    Index stride, Index width, Index depth) {
  Strip first = Strip::filled(0);
  Strip second = first;
  Strip third = first;
  Strip fourth = first;
  const Index last = width - 1;  // a narrow block repeats its last column
  const Index one = std::min<Index>(1, last);
  const Index two = std::min<Index>(2, last);
  // Loading ahead keeps the column in registers; g++ would otherwise load it four times.
  Strip column = Strip::load(panel);
  for (Index k = 0; k < depth; ++k) {
    const double* const weights = b + k * stride;
    first.add(column, Strip::filled(weights[0]));
    second.add(column, Strip::filled(weights[one]));
    third.add(column, Strip::filled(weights[two]));
    fourth.add(column, Strip::filled(weights[last]));
    column = Strip::load(panel + (k + 1) * Strip::size);
  }
  return {first, second, third, fourth};
}

/// to += sign·block, for the first `height` rows and `width` columns.
inline void add_block(double* to, Index stride, double sign,
                      const std::array<Strip, block_width>& block, Index height, Index width) {
  for (Index c = 0; c < width; ++c) {
    if (height == Strip::size) {
      Strip total = Strip::load(to + c * stride);
      total.add(block[c], Strip::filled(sign));
      total.store(to + c * stride);
    } else {
      std::array<double, Strip::size> values;
      block[c].store(values.data());
      for (Index r = 0; r < height; ++r) to[c * stride + r] += sign * values[r];
    }
  }
}

/// out += sign·a bᵀ
inline void add_product(Eigen::Ref<Eigen::MatrixXd> out, const Panels& a, const MatrixView& b,
                        double sign = 1) {
  constexpr Index deepest = 256;  // a panel stays in the first cache, and b in the second
  constexpr Index widest = 96;
  for (Index k = 0; k < a.columns(); k += deepest) {
    const Index depth = std::min(deepest, a.columns() - k);
    for (Index left = 0; left < b.rows(); left += widest) {
      for (Index p = 0; p < a.count(); ++p) {
        for (Index j = left; j < std::min(left + widest, b.rows()); j += block_width) {
          const Index width = std::min(block_width, b.rows() - j);
          add_block(&out(p * Strip::size, j), out.outerStride(), sign,
                    block_product(a.at(p, k), b.data() + k * b.outerStride() + j, b.outerStride(),
                                  width, depth),
                    a.height(p), width);
        }
      }
    }
  }
}

/// rows = rows L⁻ᵀ, by forward substitution.
inline void whiten(const MatrixView& lower, Panels& rows) {
  const Index stride = lower.outerStride();
  for (Index j = 0; j < rows.columns(); j += block_width) {
    const Index width = std::min(block_width, rows.columns() - j);
    const double* const corner = lower.data() + j * stride + j;
    for (Index p = 0; p < rows.count(); ++p) {
      std::array<Strip, block_width> known =
          block_product(rows.at(p, 0), lower.data() + j, stride, width, j);
      for (Index c = 0; c < width; ++c) {
        Strip rest = Strip::load(rows.at(p, j + c));
        rest.add(known[c], Strip::filled(-1));
        Strip solved = Strip::filled(0);
        solved.add(rest, Strip::filled(1 / corner[c * stride + c]));
        solved.store(rows.at(p, j + c));
        for (Index d = c + 1; d < width; ++d)
          known[d].add(solved, Strip::filled(corner[c * stride + d]));
      }
    }
  }
}

/// Writes the squared norm of each row.
inline void squared_norms(const Panels& rows, double* to) {
  for (Index p = 0; p < rows.count(); ++p) {
    Strip total = Strip::filled(0);
    for (Index k = 0; k < rows.columns(); ++k) {
      const Strip column = Strip::load(rows.at(p, k));
      total.add(column, column);
    }
    std::array<double, Strip::size> values;
    total.store(values.data());
    std::copy_n(values.data(), rows.height(p), to + p * Strip::size);
  }
}

}  // namespace arise::detail
