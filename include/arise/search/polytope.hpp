#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>

namespace arise::detail {

/// A face of the polytope {z >= 0 : w = 1 - C z >= 0}, as a simplex dictionary: each basic variable
/// is its value plus multiples of the free ones, which are 0 at the present vertex. The variables z
/// are numbered first, and then w.
class Face {
 public:
  /// Numbers this small are rounding, for payoffs from 1 to 2.
  static constexpr double rounding = 1e-11;

  Face() = default;

  explicit Face(const Eigen::MatrixXd& payoffs)
      : rows_{payoffs.rows()}, basic_(payoffs.rows()), free_(payoffs.cols()), entries_(rows_, 1) {
    std::iota(free_.begin(), free_.end(), Index{0});
    std::iota(basic_.begin(), basic_.end(), payoffs.cols());
    for (Index k = 0; k < payoffs.size(); ++k) entries_.push_back(-payoffs(k));
  }

  /// What the variables can be on this face, as far as that shows without a pivot.
  struct Outlook {
    double value = 0;
    bool is_always_zero = true;
    bool is_never_zero = false;
  };

  /// Writes each variable's to `all`, from `first` on.
  void look(std::vector<Outlook>& all, Index first, Index variables) const {
    std::fill_n(all.begin() + first, variables, Outlook{});
    for (const Index each : free_) all[first + each].is_always_zero = false;
    for (Index r = 0; r < rows_; ++r) {
      const bool is_zero = at(r, 0) <= rounding;
      Index c = 1;
      while (c <= columns() && at(r, c) >= -rounding && (!is_zero || at(r, c) <= rounding)) ++c;
      all[first + basic_[r]] = {at(r, 0), is_zero && c > columns(), !is_zero && c > columns()};
    }
  }

  /// Narrows the face to where `variable` is 0, by the simplex method. False if that is nowhere.
  bool fix(Index variable) {
    // Bland's rule ends any cycle, and the steepest edge is quicker until there may be one.
    constexpr int steep_pivots = 50;
    for (int pivots = 0;; ++pivots) {
      if (const auto free = std::find(free_.begin(), free_.end(), variable); free != free_.end()) {
        drop_column(1 + (free - free_.begin()));
        return true;
      }
      const Index row = std::find(basic_.begin(), basic_.end(), variable) - basic_.begin();
      const bool is_zero = at(row, 0) <= rounding;
      Index entering = 0;
      double best = -infinity;
      for (Index c = 1; c <= columns(); ++c) {
        const double fall = is_zero ? std::abs(at(row, c)) : -at(row, c);
        const double score = pivots < steep_pivots ? fall : -static_cast<double>(free_[c - 1]);
        if (fall > rounding && score > best) std::tie(entering, best) = std::pair{c, score};
      }
      if (entering == 0) return is_zero;
      const std::vector<Index>& tied = blocking_rows(entering);
      const bool leaves = is_zero || std::find(tied.begin(), tied.end(), row) != tied.end();
      pivot(leaves ? row : tied.front(), entering);
    }
  }

  /// The first `count` variables at each vertex. Nothing if that takes over `most` dictionaries.
  [[nodiscard]] std::optional<std::vector<Eigen::VectorXd>> vertices(Index count,
                                                                     Index most) const {
    std::vector<Face> found{*this};
    std::set<std::set<Index>> seen{{basic_.begin(), basic_.end()}};
    std::vector<Eigen::VectorXd> points;
    for (Index k = 0; k < std::ssize(found); ++k) {
      if (k == most) return std::nullopt;
      Face from = found[k];
      Eigen::VectorXd& point = points.emplace_back(filled_vector(count));
      for (Index r = 0; r < rows_; ++r) {
        if (from.basic_[r] < count && from.at(r, 0) > rounding)
          point[from.basic_[r]] = from.at(r, 0);
      }
      for (Index c = 1; c <= columns(); ++c) {
        for (const Index row : from.blocking_rows(c)) {
          Face next = from;
          next.pivot(row, c);
          if (seen.emplace(next.basic_.begin(), next.basic_.end()).second)
            found.push_back(std::move(next));
        }
      }
    }
    return points;
  }

 private:
  [[nodiscard]] Index columns() const { return std::ssize(free_); }
  /// Column 0 has the values.
  [[nodiscard]] double at(Index row, Index column) const { return entries_[column * rows_ + row]; }

  /// Those whose variables first fall to 0 as that of `column` rises, the lowest number first.
  const std::vector<Index>& blocking_rows(Index column) {
    double reach = infinity;
    for (Index r = 0; r < rows_; ++r) {
      if (at(r, column) < -rounding) reach = std::min(reach, at(r, 0) / -at(r, column));
    }
    tied_.clear();
    for (Index r = 0; r < rows_; ++r) {
      if (at(r, column) >= -rounding || at(r, 0) + reach * at(r, column) > rounding) continue;
      tied_.push_back(r);
      if (basic_[r] < basic_[tied_.front()]) std::swap(tied_.front(), tied_.back());
    }
    return tied_;
  }

  void pivot(Index row, Index column) {
    double* const own = &entries_[column * rows_];
    const double entry = std::exchange(own[row], 1);
    set_scaled(own, 1 / entry, own, rows_);
    for (Index c = 0; c <= columns(); ++c) {
      double* const other = &entries_[c * rows_];
      if (c != column) add_scaled(other, -std::exchange(other[row], 0), own, rows_);
    }
    std::swap(basic_[row], free_[column - 1]);
  }

  void drop_column(Index column) {
    std::copy_n(&entries_[columns() * rows_], column < columns() ? rows_ : 0,
                &entries_[column * rows_]);
    entries_.resize(columns() * rows_);
    free_[column - 1] = free_.back();
    free_.pop_back();
  }

  Index rows_ = 0;
  std::vector<Index> basic_;
  std::vector<Index> free_;
  std::vector<double> entries_;
  std::vector<Index> tied_;
};

}  // namespace arise::detail
