#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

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
        data_((count_ * columns + 1) * strip() + cache_line),
        start_{cache_line - static_cast<Index>(reinterpret_cast<std::uintptr_t>(data_.data()) /
                                               sizeof(double) % cache_line)} {
    // The kernel loads one strip past the end.
    const Index cleared = rows < count_ * strip() ? columns + 1 : 1;
    fill(at(count_, 1 - cleared), 0, cleared * strip());
  }

  explicit Panels(const MatrixView& matrix) : Panels{matrix.rows(), matrix.cols()} {
    set_columns(0, columns_, matrix.data(), matrix.outerStride());
  }

  /// The rows of a full panel.
  [[nodiscard]] static Index strip() { return block_packs * lanes(); }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index height(Index panel) const {
    return std::min(strip(), rows_ - panel * strip());
  }

  [[nodiscard]] double* at(Index panel, Index k) {
    return data_.data() + start_ + (panel * columns_ + k) * strip();
  }
  [[nodiscard]] const double* at(Index panel, Index k) const {
    return data_.data() + start_ + (panel * columns_ + k) * strip();
  }

  void set_column(Index k, const double* from) { set_columns(k, 1, from, 0); }

  [[gnu::noinline]] void get_column(Index k, double* to) const {
    with_packs([to, from = at(0, k), rows = rows_, columns = columns_]<class P>() ARISE_INLINE {
      using S = Strip<P>;
      const Index full = rows - rows % S::size;
      for (Index r = 0; r < full; r += S::size) S::load(from + r * columns).store(to + r);
      for (Index r = full; r < rows; ++r) to[r] = from[full * columns + r - full];
    });
  }

 private:
  /// In doubles. The panels start on one, so that no pack lies across two.
  static constexpr Index cache_line = 8;

  [[gnu::noinline]] void set_columns(Index first, Index count, const double* from, Index stride) {
    with_packs([=, to = at(0, first), rows = rows_, columns = columns_]<class P>() ARISE_INLINE {
      using S = Strip<P>;
      const Index full = rows - rows % S::size;
      for (Index k = 0; k < count; ++k) {
        const double* const source = from + k * stride;
        double* const target = to + k * S::size;
        for (Index r = 0; r < full; r += S::size) S::load(source + r).store(target + r * columns);
        for (Index r = full; r < rows; ++r) target[full * columns + r - full] = source[r];
      }
    });
  }

  Index rows_;
  Index columns_;
  Index count_;
  Eigen::VectorXd data_;
  Index start_;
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
inline void add_panel_product(double* to, Index to_stride, double sign, const double* panel,
                              Index height, const double* b, Index b_stride, Index count,
                              Index depth) {
  with_packs([=]<class P>() ARISE_INLINE {
    using S = Strip<P>;
    for (Index j = 0; j < count; j += block_width) {
      const Index width = std::min(block_width, count - j);
      const std::array<S, block_width> block =
          block_product<S>(panel, b + j, b_stride, width, depth);
#pragma GCC unroll 4  // so that the block stays in registers
      for (Index c = 0; c < block_width; ++c) {
        if (c < width) block[c].add_to(to + (j + c) * to_stride, sign, height);
      }
    }
  });
}

/// Of a symmetric product, only the lower triangle may be wanted.
enum class Entries : char { all, lower };

/// out += sign·a bᵀ
[[gnu::noinline]] inline void add_product(Eigen::Ref<Eigen::MatrixXd> out, const Panels& a,
                                          const MatrixView& b, double sign = 1,
                                          Entries wanted = Entries::all) {
  constexpr Index deepest = 256;  // a panel stays in the first cache, and b in the second
  constexpr Index widest = 96;
  for (Index k = 0; k < a.columns(); k += deepest) {
    for (Index j = 0; j < b.rows(); j += widest) {
      for (Index p = wanted == Entries::lower ? j / Panels::strip() : 0; p < a.count(); ++p) {
        add_panel_product(&out(p * Panels::strip(), j), out.outerStride(), sign, a.at(p, k),
                          a.height(p), b.data() + k * b.outerStride() + j, b.outerStride(),
                          std::min(widest, b.rows() - j), std::min(deepest, a.columns() - k));
      }
    }
  }
}

/// Multiplies `width` columns, from the j-th on, by C⁻ᵀ for the lower triangle C at `corner`.
inline void solve_corner(Panels& rows, Index j, Index width, const double* corner, Index stride) {
  with_packs([=, first = rows.at(0, j), count = rows.count(),
              columns = rows.columns()]<class P>() ARISE_INLINE {
    using S = Strip<P>;
    for (Index c = 0; c < width; ++c) {
      const P inverse = P::filled(1 / corner[c * stride + c]);
      for (Index p = 0; p < count; ++p) {  // innermost, as panels do not wait for each other
        double* const block = first + p * columns * S::size;
        S rest = S::load(block + c * S::size);
        for (Index d = 0; d < c; ++d)
          rest.add(S::load(block + d * S::size), S::filled(-corner[d * stride + c]));
        S{rest.top * inverse, rest.middle * inverse, rest.bottom * inverse}.store(block +
                                                                                  c * S::size);
      }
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
    solve_corner(rows, j, width, band + j * stride, stride);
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
