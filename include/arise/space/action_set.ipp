#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/space/action_set.hpp>

namespace arise {

ARISE_DECL ActionSet::ActionSet(Eigen::MatrixXd rows, std::vector<std::string> names, Kind kind) {
  if (kind != Kind::listed) require_searchable(rows.cols());
  detail::require(rows.size() > 0, "an action set is empty (", rows.rows(), " actions of ",
                  rows.cols(), " coordinates); a player needs at least one action");
  detail::require_listable(static_cast<double>(rows.rows()), rows.cols());
  Eigen::VectorXd lower(rows.cols());
  Eigen::VectorXd upper(rows.cols());
  for (Index c = 0; c < rows.cols(); ++c) {
    for (Index k = 0; k < rows.rows(); ++k) {
      detail::require(std::isfinite(rows(k, c)), "coordinate ", c, " of action ", k, " is ",
                      rows(k, c), "; it must be finite");
    }
    lower[c] = rows.col(c).minCoeff();
    upper[c] = rows.col(c).maxCoeff();
  }
  std::vector<bool> logs(rows.cols(), false);
  const double* const end = rows.data() + rows.size();
  const bool ascends =
      kind == Kind::listed && rows.cols() == 1 && names.empty() &&
      std::adjacent_find(std::as_const(rows).data(), end, std::greater_equal{}) == end;
  data_ =
      std::make_shared<const Data>(Data{kind, std::move(rows), std::move(names), std::move(lower),
                                        std::move(upper), std::move(logs), ascends});
}

ARISE_DECL ActionSet ActionSet::linspace(double first, double last, Index count) {
  detail::require(count >= 1, "linspace: count is ", count, "; it must be at least 1");
  detail::require(std::isfinite(last - first), "linspace: the ends are ", first, " and ", last,
                  "; they must be finite");
  detail::require_listable(static_cast<double>(count), 1);
  Eigen::MatrixXd rows = detail::filled_matrix(count, 1, first);
  for (Index k = 1; k + 1 < count; ++k) {
    rows(k, 0) += (last - first) * static_cast<double>(k) / static_cast<double>(count - 1);
  }
  if (count > 1) rows(count - 1, 0) = last;
  return ActionSet{std::move(rows)};
}

ARISE_DECL ActionSet ActionSet::logspace(double first, double last, Index count) {
  detail::require(count >= 1, "logspace: count is ", count, "; it must be at least 1");
  detail::require(first > 0 && last > 0 && std::isfinite(last - first), "the ends are ", first,
                  " and ", last, "; on a log scale they must be positive and finite");
  constexpr double rounding = 1e-14;  // so that 1 to 8 has 2 and 4 themselves
  Eigen::MatrixXd rows = linspace(std::log10(first), std::log10(last), count).rows();
  for (Index k = 0; k < count; ++k) {
    const double value = std::pow(10.0, rows(k, 0));
    const bool whole = std::abs(value - std::round(value)) <= rounding * value;
    rows(k, 0) =
        std::clamp(whole ? std::round(value) : value, std::min(first, last), std::max(first, last));
  }
  rows(count - 1, 0) = last;
  rows(0, 0) = first;
  return ActionSet{std::move(rows)}.on_log_scale();
}

ARISE_DECL ActionSet ActionSet::grid(const std::vector<ActionSet>& axes) {
  detail::require(!axes.empty(), "grid: there are no axes; it needs at least one");
  double count = 1;
  Index dimension = 0;
  for (const ActionSet& axis : axes) {
    detail::require(!axis.is_named(), "grid: an axis has named actions; axes must be numeric");
    count *= static_cast<double>(axis.size());
    dimension += axis.dimension();
  }
  detail::require_listable(count, dimension);
  Eigen::MatrixXd rows(static_cast<Index>(count), dimension);
  Index stride = rows.rows();
  Index column = 0;
  std::vector<bool> logs;
  for (const ActionSet& axis : axes) {
    stride /= axis.size();
    for (Index k = 0; k < rows.rows(); ++k) {
      rows.row(k).segment(column, axis.dimension()) = axis.rows().row(k / stride % axis.size());
    }
    column += axis.dimension();
    for (Index c = 0; c < axis.dimension(); ++c) logs.push_back(axis.is_log(c));
  }
  return ActionSet{std::move(rows)}.on_log_scale(std::move(logs));
}

ARISE_DECL ActionSet ActionSet::simplex_lattice(int parts, int resolution) {
  detail::require(parts >= 1, "simplex_lattice: parts is ", parts, "; it must be at least 1");
  detail::require(resolution >= 1, "simplex_lattice: resolution is ", resolution,
                  "; it must be at least 1");
  detail::require_listable(parts, parts);
  const Eigen::MatrixXd leading = detail::integer_plans(
      std::vector<double>(parts - 1, 1.0), std::vector<int>(parts - 1, resolution), resolution);
  Eigen::MatrixXd rows(leading.rows(), parts);
  rows.leftCols(parts - 1) = leading;
  for (Index k = 0; k < rows.rows(); ++k) rows(k, parts - 1) = resolution - leading.row(k).sum();
  return ActionSet{rows / resolution};
}

ARISE_DECL ActionSet ActionSet::plans(const std::vector<double>& cost,
                                      const std::vector<int>& capacity, double total) {
  detail::require(!cost.empty() && cost.size() == capacity.size(), "plans: there are ", cost.size(),
                  " costs and ", capacity.size(),
                  " capacities; each of at least one channel needs both");
  detail::require(total >= 0, "plans: total is ", total, "; it must not be negative");
  for (Index k = 0; k < std::ssize(cost); ++k) {
    detail::require(std::isfinite(cost[k]) && cost[k] >= 0 && capacity[k] >= 0, "plans: channel ",
                    k, " has cost ", cost[k], " and capacity ", capacity[k],
                    "; both must be finite and not negative");
  }
  return ActionSet{detail::integer_plans(cost, capacity, total)};
}

ARISE_DECL ActionSet ActionSet::named(std::vector<std::string> names) {
  Eigen::MatrixXd rows(std::ssize(names), 1);
  for (Index k = 0; k < rows.rows(); ++k) rows(k, 0) = static_cast<double>(k);
  return ActionSet{std::move(rows), std::move(names)};
}

ARISE_DECL ActionSet ActionSet::box(const Eigen::VectorXd& lower, const Eigen::VectorXd& upper) {
  detail::require(lower.size() == upper.size(), "box: the corners have ", lower.size(), " and ",
                  upper.size(), " coordinates; they need equally many");
  Eigen::MatrixXd corners(2, lower.size());
  for (Index c = 0; c < lower.size(); ++c) {
    detail::require(lower[c] <= upper[c], "box: coordinate ", c, " runs from ", lower[c], " to ",
                    upper[c], "; the first must not be above the second");
    corners(0, c) = lower[c];
    corners(1, c) = upper[c];
  }
  return ActionSet{std::move(corners), {}, Kind::box};
}

ARISE_DECL ActionSet ActionSet::simplex(int parts) {
  detail::require(parts >= 1, "simplex: parts is ", parts, "; it must be at least 1");
  require_searchable(parts);
  return ActionSet{Eigen::MatrixXd::Identity(parts, parts), {}, Kind::simplex};
}

ARISE_DECL ActionSet ActionSet::on_log_scale() const {
  return on_log_scale(std::vector<bool>(dimension(), true));
}

ARISE_DECL ActionSet ActionSet::on_log_scale(std::vector<bool> logs) const {
  detail::require(std::ssize(logs) == dimension(), "there are ", logs.size(), " scales and ",
                  dimension(), " coordinates; each coordinate needs one");
  if (logs == data_->logs) return *this;
  detail::require(!is_named() && !is_simplex(), is_named() ? "named actions" : "a simplex",
                  " cannot be on a log scale");
  for (Index c = 0; c < dimension(); ++c) {
    detail::require(!logs[c] || lower()[c] > 0, "coordinate ", c, " goes down to ", lower()[c],
                    "; on a log scale it must be positive");
  }
  Data data = *data_;
  data.logs = std::move(logs);
  ActionSet set = *this;
  set.data_ = std::make_shared<const Data>(std::move(data));
  return set;
}

ARISE_DECL double ActionSet::to_unit(Index c, double value) const {
  const double whole = span(c);
  return offset(c, lower()[c], value) / (whole > 0 ? whole : 1.0);
}

ARISE_DECL Eigen::MatrixXd ActionSet::to_unit(Eigen::MatrixXd actions) const {
  for (Index c = 0; c < dimension(); ++c) {
    for (Index k = 0; k < actions.rows(); ++k) actions(k, c) = to_unit(c, actions(k, c));
  }
  return actions;
}

ARISE_DECL Eigen::VectorXd ActionSet::from_unit(Eigen::VectorXd unit) const {
  for (Index c = 0; c < dimension(); ++c)
    unit[c] = is_log(c) ? geometric_blend(c, unit[c]) : lower()[c] + unit[c] * span(c);
  return unit;
}

ARISE_DECL Index ActionSet::nearest_index(const Eigen::VectorXd& point) const {
  if (is_dense()) {
    const double* const all = rows().data();
    const Index k = std::lower_bound(all + 1, all + size() - 1, point[0]) - all;
    const double value = std::clamp(point[0], all[k - 1], all[k]);
    return offset(0, all[k - 1], value) <= offset(0, value, all[k]) ? k - 1 : k;
  }
  Eigen::ArrayXd squared = detail::filled_array(size());
  for (Index c = 0; c < dimension(); ++c) {
    const double whole = span(c);
    if (whole == 0) continue;
    if (is_log(c)) {
      const bool has_logarithm = point[c] > 0 && point[c] < infinity;
      const double value = has_logarithm ? point[c] : std::clamp(point[c], lower()[c], upper()[c]);
      squared += ((rows().col(c).array().log() - std::log(value)) / whole).square();
    } else {
      squared += ((rows().col(c).array() - point[c]) / whole).square();
    }
  }
  return std::min_element(squared.begin(), squared.end()) - squared.begin();
}

ARISE_DECL Eigen::VectorXd ActionSet::nearest(const Eigen::VectorXd& point) const {
  if (is_finite()) return action(nearest_index(point));
  if (!is_simplex()) return point.cwiseMax(lower()).cwiseMin(upper());
  // The projection lowers every part by the one level at which what stays positive sums to 1.
  std::vector<double> parts(point.begin(), point.end());
  std::sort(parts.begin(), parts.end(), std::greater{});
  double total = -1;
  double level = -infinity;
  for (Index k = 0; k < point.size(); ++k)
    level = std::max(level, (total += parts[k]) / static_cast<double>(k + 1));
  return (point.array() - level).max(0.0);
}

ARISE_DECL Eigen::VectorXd ActionSet::from_cube(Eigen::VectorXd cube) const {
  for (Index c = 0; c < dimension(); ++c) {
    if (is_simplex()) {
      cube[c] = 1e-300 - std::log(std::max(1 - cube[c], 1e-300));
    } else {
      cube[c] = is_log(c) ? geometric_blend(c, cube[c])
                          : (1 - cube[c]) * lower()[c] + cube[c] * upper()[c];
    }
  }
  return is_simplex() ? Eigen::VectorXd{cube / cube.sum()} : nearest(cube);
}

ARISE_DECL Eigen::MatrixXd ActionSet::as_column(const std::vector<double>& values) {
  Eigen::MatrixXd rows(std::ssize(values), 1);
  std::copy(values.begin(), values.end(), rows.data());
  return rows;
}

}  // namespace arise
