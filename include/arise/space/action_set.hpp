#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/space/lattice.hpp>

namespace arise {

/// What one player can do. Immutable, and cheap to copy.
///
///     auto prices = ActionSet::linspace(0.0, 1.0, 101);
///     auto sites = ActionSet::grid({prices, prices});
///     auto moves = ActionSet::named({"hold", "cut", "match"});
class ActionSet {
 public:
  /// One action a row.
  explicit ActionSet(Eigen::MatrixXd rows) : ActionSet{std::move(rows), {}} {}

  /// These numbers.
  explicit ActionSet(const std::vector<double>& values) : ActionSet{as_column(values)} {}
  explicit ActionSet(std::initializer_list<double> values)
      : ActionSet(std::vector<double>(values)) {}

  /// `count` evenly spaced numbers from `first` to `last`.
  static ActionSet linspace(double first, double last, Index count);

  /// `count` numbers from `first` to `last` in equal ratios, on a log scale.
  static ActionSet logspace(double first, double last, Index count);

  /// Every combination of one action from each of `axes`; the last changes fastest. Each
  /// coordinate keeps its scale.
  static ActionSet grid(const std::vector<ActionSet>& axes);

  /// The mixtures of `parts` things in multiples of 1 / `resolution`.
  static ActionSet simplex_lattice(int parts, int resolution);

  /// The integer plans x with 0 <= x <= `capacity` and `cost`·x <= `total`.
  static ActionSet plans(const std::vector<double>& cost, const std::vector<int>& capacity,
                         double total);

  /// Actions with no order or distance. The one coordinate of each is its number.
  static ActionSet named(std::vector<std::string> names);

  /// Every point from `lower` to `upper`.
  static ActionSet box(const Eigen::VectorXd& lower, const Eigen::VectorXd& upper);

  /// Every number from `lower` to `upper`.
  static ActionSet interval(double lower, double upper) {
    return box(detail::filled_vector(1, lower), detail::filled_vector(1, upper));
  }

  /// Every mixture of `parts` things.
  static ActionSet simplex(int parts);

  /// The same actions, modelled, sampled and searched by their logarithms. They must be positive.
  [[nodiscard]] ActionSet on_log_scale() const;

  /// `logs` says which coordinates are on a log scale; the others are linear.
  [[nodiscard]] ActionSet on_log_scale(std::vector<bool> logs) const;

  [[nodiscard]] bool is_log(Index coordinate) const { return data_->logs[coordinate]; }
  [[nodiscard]] bool is_finite() const { return data_->kind == Kind::listed; }
  [[nodiscard]] bool is_simplex() const { return data_->kind == Kind::simplex; }
  [[nodiscard]] Index size() const { return rows().rows(); }
  [[nodiscard]] Index dimension() const { return data_->rows.cols(); }
  [[nodiscard]] bool is_named() const { return !data_->names.empty(); }

  [[nodiscard]] const Eigen::MatrixXd& rows() const {
    detail::require(is_finite(),
                    "these actions are continuous, so they have no list, count or numbers");
    return data_->rows;
  }

  /// The number of actions, which is infinite for a continuous set.
  [[nodiscard]] double count() const {
    return is_finite() ? static_cast<double>(size()) : infinity;
  }

  /// The least and the greatest value of each coordinate.
  [[nodiscard]] const Eigen::VectorXd& lower() const { return data_->lower; }
  [[nodiscard]] const Eigen::VectorXd& upper() const { return data_->upper; }

  [[nodiscard]] Eigen::VectorXd action(Index index) const {
    require_index(index);
    return data_->rows.row(index);
  }

  /// Whether action number `index` is `point`, which must have this set's dimension.
  [[nodiscard]] bool has_action(Index index, const Eigen::VectorXd& point) const {
    require_index(index);
    for (Index c = 0; c < dimension(); ++c) {
      if (data_->rows(index, c) != point[c]) return false;
    }
    return true;
  }

  [[nodiscard]] const std::string& name(Index index) const {
    detail::require(is_named(), "these actions are numeric and have no names");
    require_index(index);
    return data_->names[index];
  }

  /// How far `to` lies past `from` on the scale of coordinate `c`.
  [[nodiscard]] double offset(Index c, double from, double to) const {
    return is_log(c) ? std::log(to) - std::log(from) : to - from;
  }

  /// The value that lies `by` past `from` on the scale of coordinate `c`, in the set or not.
  [[nodiscard]] double shifted(Index c, double from, double by) const {
    return is_log(c) ? from * std::exp(by) : from + by;
  }

  /// The offset from the least value of coordinate `c` to the greatest.
  [[nodiscard]] double span(Index c) const { return offset(c, lower()[c], upper()[c]); }

  /// A value of coordinate `c`, scaled so that this set spans 0 to 1.
  [[nodiscard]] double to_unit(Index c, double value) const;

  /// `actions`, one a row, scaled so that this set spans the unit box.
  [[nodiscard]] Eigen::MatrixXd to_unit(Eigen::MatrixXd actions) const;

  /// Undoes `to_unit` for one point of the unit box. The result need not be an action.
  [[nodiscard]] Eigen::VectorXd from_unit(Eigen::VectorXd unit) const;

  /// Whether a search takes a sample of the set for the whole: it is continuous, or thousands of
  /// numbers in order.
  [[nodiscard]] bool is_dense() const {
    constexpr Index most_searched = 4096;
    return !is_finite() || (data_->is_ascending && size() > most_searched);
  }

  /// The number of the listed action nearest to `point`.
  [[nodiscard]] Index nearest_index(const Eigen::VectorXd& point) const;

  /// The action nearest to `point`.
  [[nodiscard]] Eigen::VectorXd nearest(const Eigen::VectorXd& point) const;

  /// Maps the unit cube onto the set, and uniform points to actions that are
  /// uniform on its scale.
  [[nodiscard]] Eigen::VectorXd from_cube(Eigen::VectorXd cube) const;

  friend bool operator==(const ActionSet& a, const ActionSet& b) {
    if (a.data_ == b.data_) return true;
    const Data& x = *a.data_;
    const Data& y = *b.data_;
    return x.kind == y.kind && x.names == y.names && x.logs == y.logs &&
           x.rows.rows() == y.rows.rows() && x.rows.cols() == y.rows.cols() && x.rows == y.rows;
  }

 private:
  enum class Kind : char { listed, box, simplex };

  static Eigen::MatrixXd as_column(const std::vector<double>& values);

  /// Exact at both ends.
  [[nodiscard]] double geometric_blend(Index c, double share) const {
    return std::pow(lower()[c], 1 - share) * std::pow(upper()[c], share);
  }

  static void require_searchable(Index dimension) {
    constexpr Index most = 100;
    detail::require<TooLarge>(dimension <= most, "a continuous action has ", dimension,
                              " coordinates; the limit is ", most);
  }

  struct Data {
    Kind kind;
    /// A continuous set keeps its corners here.
    Eigen::MatrixXd rows;
    std::vector<std::string> names;
    Eigen::VectorXd lower;
    Eigen::VectorXd upper;
    std::vector<bool> logs;
    /// They are single numbers, each greater than the last.
    bool is_ascending = false;
  };

  ActionSet(Eigen::MatrixXd rows, std::vector<std::string> names, Kind kind = Kind::listed);

  void require_index(Index index) const {
    detail::require(index >= 0 && index < size(), "there is no action ", index,
                    "; the actions are numbered 0 to ", size() - 1);
  }

  std::shared_ptr<const Data> data_;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/space/action_set.ipp>
#endif
