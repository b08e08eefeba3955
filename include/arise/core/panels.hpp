#pragma once

#include <algorithm>
#include <array>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/simd.hpp>
#include <arise/core/types.hpp>

// The register-level kernel behind every matrix product and triangular solve.
namespace arise::detail {

using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

/// A block of the result is this many packs high and this many columns wide. With one column of the
/// panel and one weight, that takes all 16 registers of SSE2 or AVX2.
inline constexpr Index block_packs = 3;
inline constexpr Index block_width = 4;

/// One column of a panel.
template <class P>
struct Strip {
  static constexpr Index size = block_packs * P::size;

  P top;
  P middle;
  P bottom;

  ARISE_INLINE static Strip filled(double value) {
    const P each = P::filled(value);
    return {each, each, each};
  }

  ARISE_INLINE static Strip load(const double* from) {
    return {P::load(from), P::load(from + P::size), P::load(from + 2 * P::size)};
  }

  ARISE_INLINE void store(double* to) const {
    top.store(to);
    middle.store(to + P::size);
    bottom.store(to + 2 * P::size);
  }

  /// this += a·b, entry by entry
  ARISE_INLINE void add(const Strip& a, const Strip& b) {
    top = top.plus(a.top, b.top);
    middle = middle.plus(a.middle, b.middle);
    bottom = bottom.plus(a.bottom, b.bottom);
  }

  /// to += sign·this, for the first `height` entries.
  ARISE_INLINE void add_to(double* to, double sign, Index height) const {
    if (height == size) {
      Strip total = load(to);
      total.add(*this, filled(sign));
      total.store(to);
    } else {
      std::array<double, size> values;
      store(values.data());
      for (Index r = 0; r < height; ++r) to[r] += sign * values[r];
    }
  }
};

/// A matrix cut into panels as high as a strip, each in one piece of memory. Zeros fill the last.
class Panels {
 public:
  [[gnu::noinline]] Panels(Index rows, Index columns)
      : rows_{rows},
        columns_{columns},
        count_{(rows + strip() - 1) / strip()},
        data_((count_ * columns + 1) * strip()) {
    fill(at(count_, 0), 0, strip());  // the kernel loads one strip ahead
  }

  explicit Panels(const MatrixView& matrix) : Panels{matrix.rows(), matrix.cols()} {
    for (Index k = 0; k < columns_; ++k) set_column(k, matrix.data() + k * matrix.outerStride());
  }

  /// The rows of a full panel.
  [[nodiscard]] static Index strip() { return block_packs * lanes(); }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index height(Index panel) const {
    return std::min(strip(), rows_ - panel * strip());
  }

  [[nodiscard]] double* at(Index panel, Index k) {
    return data_.data() + (panel * columns_ + k) * strip();
  }
  [[nodiscard]] const double* at(Index panel, Index k) const {
    return data_.data() + (panel * columns_ + k) * strip();
  }

  void set_column(Index k, const double* from) {
    if (rows_ < count_ * strip()) fill(at(count_ - 1, k), 0, strip());
    copy_strips(from, strip(), at(0, k), columns_ * strip());
  }

  void get_column(Index k, double* to) const {
    copy_strips(at(0, k), columns_ * strip(), to, strip());
  }

 private:
  /// Copies a column whose strips lie `from_step` apart to where they lie `to_step` apart.
  [[gnu::noinline]] void copy_strips(const double* from, Index from_step, double* to,
                                     Index to_step) const {
    with_packs([=, rows = rows_]<class P>() ARISE_INLINE {
      const Index full = rows / Strip<P>::size;
      for (Index p = 0; p < full; ++p) Strip<P>::load(from + p * from_step).store(to + p * to_step);
      for (Index r = 0; r < rows % Strip<P>::size; ++r)
        to[full * to_step + r] = from[full * from_step + r];
    });
  }

  Index rows_;
  Index columns_;
  Index count_;
  Eigen::VectorXd data_;
};

/// Σ_k panel(·, k)·b(c, k) over `depth` values of k, for each c below `width`.
template <class S>
ARISE_INLINE inline std::array<S, block_width> block_product(const double* panel, const double* b,
                                                             Index stride, Index width,
                                                             Index depth) {
  S first = S::filled(0);
  S second = first;
  S third = first;
  S fourth = first;
  const Index last = width - 1;  // a narrow block repeats its last column
  const Index one = std::min<Index>(1, last);
  const Index two = std::min<Index>(2, last);
  // Loading ahead keeps the column in registers; g++ would otherwise load it four times.
  S column = S::load(panel);
  for (Index k = 0; k < depth; ++k) {
    const double* const weights = b + k * stride;
    first.add(column, S::filled(weights[0]));
    second.add(column, S::filled(weights[one]));
    third.add(column, S::filled(weights[two]));
    fourth.add(column, S::filled(weights[last]));
    column = S::load(panel + (k + 1) * S::size);
  }
  return {first, second, third, fourth};
}

/// to += sign·panel bᵀ, where the panel is `height` by `depth` and b is `count` by `depth`.
[[gnu::noinline]] inline void add_panel_product(double* to, Index to_stride, double sign,
                                                const double* panel, Index height, const double* b,
                                                Index b_stride, Index count, Index depth) {
  with_packs([=]<class P>() ARISE_INLINE {
    using S = Strip<P>;
    for (Index j = 0; j < count; j += block_width) {
      const Index width = std::min(block_width, count - j);
      const std::array<S, block_width> block =
          block_product<S>(panel, b + j, b_stride, width, depth);
      for (Index c = 0; c < width; ++c) block[c].add_to(to + (j + c) * to_stride, sign, height);
    }
  });
}

/// out += sign·a bᵀ
[[gnu::noinline]] inline void add_product(Eigen::Ref<Eigen::MatrixXd> out, const Panels& a,
                                          const MatrixView& b, double sign = 1) {
  constexpr Index deepest = 256;  // a panel stays in the first cache, and b in the second
  constexpr Index widest = 96;
  for (Index k = 0; k < a.columns(); k += deepest) {
    for (Index j = 0; j < b.rows(); j += widest) {
      for (Index p = 0; p < a.count(); ++p) {
        add_panel_product(&out(p * Panels::strip(), j), out.outerStride(), sign, a.at(p, k),
                          a.height(p), b.data() + k * b.outerStride() + j, b.outerStride(),
                          std::min(widest, b.rows() - j), std::min(deepest, a.columns() - k));
      }
    }
  }
}

/// columns = columns C⁻ᵀ, for `width` columns of a panel and a lower triangle C.
inline void solve_corner(double* columns, const double* corner, Index stride, Index width) {
  with_packs([=]<class P>() ARISE_INLINE {
    using S = Strip<P>;
    for (Index c = 0; c < width; ++c) {
      S rest = S::load(columns + c * S::size);
      for (Index d = 0; d < c; ++d)
        rest.add(S::load(columns + d * S::size), S::filled(-corner[d * stride + c]));
      S solved = S::filled(0);
      solved.add(rest, S::filled(1 / corner[c * stride + c]));
      solved.store(columns + c * S::size);
    }
  });
}

/// rows = rows L⁻ᵀ, by forward substitution.
[[gnu::noinline]] inline void whiten(const MatrixView& lower, Panels& rows) {
  const Index stride = lower.outerStride();
  const Index strip = Panels::strip();
  for (Index j = 0; j < rows.columns(); j += block_width) {
    const Index width = std::min(block_width, rows.columns() - j);
    const double* const band = lower.data() + j;
    for (Index p = 0; p < rows.count(); ++p)
      add_panel_product(rows.at(p, j), strip, -1, rows.at(p, 0), strip, band, stride, width, j);
    for (Index p = 0; p < rows.count(); ++p)
      solve_corner(rows.at(p, j), band + j * stride, stride, width);
  }
}

/// Writes the squared norm of each row.
inline void squared_norms(const Panels& rows, double* to) {
  with_packs([&rows, to]<class P>() ARISE_INLINE {
    using S = Strip<P>;
    for (Index p = 0; p < rows.count(); ++p) {
      S total = S::filled(0);
      for (Index k = 0; k < rows.columns(); ++k) {
        const S column = S::load(rows.at(p, k));
        total.add(column, column);
      }
      std::array<double, S::size> values;
      total.store(values.data());
      std::copy_n(values.data(), rows.height(p), to + p * S::size);
    }
  });
}

}  // namespace arise::detail
