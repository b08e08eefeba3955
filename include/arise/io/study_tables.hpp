#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <arise/io/calls_header.hpp>
#include <arise/io/result_tables.hpp>
#include <arise/study/payoff_table.hpp>
#include <arise/study/sweep.hpp>

// Writes an estimated game and a sweep.
namespace arise::detail {

inline std::string action_label(const ActionSet& actions, Index a) {
  if (actions.is_named()) return actions.name(a);
  std::string label;
  for (const double value : actions.action(a))
    label += (label.empty() ? "" : " ") + io::csv_number(value);
  return label;
}

inline std::string nfg_text(const std::string& words) {
  std::string quoted = "\"";
  for (const char c : words)
    quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return quoted + '"';
}

}  // namespace arise::detail

namespace arise::io {

inline void require_writable_as_nfg(const ProfileSpace& space) {
  PayoffTable::require_tabulable(space);
  detail::require<TooLarge>(
      space.size() * static_cast<double>(space.players()) <= max_mixed_utilities, "the game has ",
      space.size(), " profiles of ", space.players(),
      " payoffs each, and a .nfg file is written for at most ", max_mixed_utilities,
      " payoffs; export the payoffs by counts instead");
}

/// In Gambit's format, which has no roles. The table must have no gap.
inline std::string write_nfg(const GameDescription& game, const PayoffTable& table,
                             bool has_costs = false) {
  const ProfileSpace& space = game.space;
  require_writable_as_nfg(space);
  std::string text = "NFG 1 R \"An estimate by arise\" {";
  for (Index i = 0; i < space.players(); ++i)
    text += ' ' + detail::nfg_text(i < std::ssize(game.names) ? game.names[i]
                                                              : detail::text("player ", i));
  text += " }\n{";
  for (Index i = 0; i < space.players(); ++i) {
    text += " {";
    for (Index a = 0; a < space.actions(i).size(); ++a)
      text += ' ' + detail::nfg_text(detail::action_label(space.actions(i), a));
    text += " }";
  }
  text += has_costs ? " }\n\"The payoffs are the negatives of costs.\"\n\n" : " }\n\"\"\n\n";
  // The first player's action changes fastest.
  std::vector<Index> actions(space.players());
  for (Index k = 0; k < static_cast<Index>(space.size()); ++k) {
    const Profile x = space.profile(actions);
    for (Index i = 0; i < space.players(); ++i)
      text += csv_number((has_costs ? -1 : 1) * table.mean(x, i) + 0.0) +
              (i + 1 < space.players() ? ' ' : '\n');
    for (Index i = 0; i < space.players() && ++actions[i] == space.actions(i).size(); ++i)
      actions[i] = 0;
  }
  return text;
}

/// A row for each cell, with its calls, means and standard errors. Where players share a role it
/// goes by counts, in the form that `read_payoffs` reads.
inline std::string write_payoffs(const GameDescription& game, const PayoffTable& table,
                                 bool has_costs = false) {
  const ProfileSpace& space = game.space;
  const detail::Crowd& crowd = table.crowd();
  const bool by_counts = space.has_shared_roles();
  std::vector<std::string> labels;
  for (const detail::Crowd::Role& role : crowd.roles()) {
    const Index i = role.first();
    const std::string name =
        by_counts && !space.role(i).empty() ? space.role(i) : detail::player_labels(game)[i];
    if (!by_counts) labels.push_back(name);
    for (Index a = 0; by_counts && a < role.actions; ++a)
      labels.push_back((crowd.roles().size() > 1 ? name + ": " : "") +
                       detail::action_label(space.actions(i), a));
  }
  std::vector<std::string> headings;
  for (const char* word :
       {by_counts ? " count" : " action", has_costs ? " cost" : " utility", " error"}) {
    for (const std::string& label : labels) headings.push_back(csv_text(label + word));
  }
  headings.emplace_back("calls");
  std::string text = csv_line(headings);
  const double pooled = table.pooled_variance().value_or(0);
  for (const auto& [counts, cell] : table.cells()) {
    std::vector<std::string> cells(labels.size(), "0");
    cells.resize(3 * labels.size());
    const Eigen::VectorXd variances = PayoffTable::covariance(cell, pooled).diagonal();
    for (Index k = 0; k < std::ssize(counts); ++k) {
      const auto [action, count] = counts[k];
      const auto at = static_cast<std::size_t>(by_counts ? action : k);
      const std::string label =
          by_counts ? "" : detail::action_label(space.actions(k), action - crowd.role_of(k).offset);
      cells[at] = by_counts ? std::to_string(count) : label;
      if (!by_counts && space.actions(k).is_named()) cells[at] = csv_text(label);
      cells[labels.size() + at] = csv_number(cell.means[k]);
      cells[2 * labels.size() + at] = csv_number(std::sqrt(variances[k]));
    }
    cells.push_back(std::to_string(std::llround(cell.calls)));
    text += csv_line(cells);
  }
  return text;
}

/// Each point as a result, with what a sweep adds. The first has no change.
inline Json to_json(const ProfileSpace& space, const std::vector<SweepPoint>& points) {
  Json list = Json::array();
  for (const SweepPoint& point : points) {
    Json& out = list.emplace_back(Json{{"parameters", point.parameters}});
    out.update(to_json(space, point.result));
    out["welfare_span"] = point.span ? to_json(*point.span) : Json();
    const Json change = point.change ? to_json(*point.change) : Json::object();
    for (const std::string key : {"welfare", "utilities", "measures"})
      out[key + "_change"] = change.value(key, Json());
    out["answer_changed"] = point.has_new_answer;
  }
  return list;
}

/// A row for each outcome of each point. `answers` has each point's answer in words.
inline std::string write_sweep(const GameDescription& game, const std::vector<SweepPoint>& points,
                               const std::vector<std::string>& answers, bool has_costs = false) {
  std::vector<std::string> headings;
  for (const auto& [name, value] : points.at(0).parameters) headings.push_back(csv_text(name));
  headings.insert(
      headings.end(),
      {"outcome", "lower", "upper", "change lower", "change upper", "span lower", "span upper",
       "samples", "answer", "answer changed", "stop", "loss bound", "regret bound", "calls"});
  std::string text = csv_line(headings);
  for (std::size_t k = 0; k < points.size(); ++k) {
    const SweepPoint& point = points[k];
    const Result& result = point.result;
    Outcomes change = point.change.value_or(Outcomes{});
    change.utilities.resize(game.space.players());
    const auto add_row = [&](const std::string& outcome, Interval own, Interval changed,
                             Interval span) {
      std::vector<std::string> cells;
      for (const auto& [name, value] : point.parameters) cells.push_back(csv_number(value));
      cells.push_back(csv_text(outcome));
      for (const Interval each : {own, changed, span}) detail::add_interval(cells, each);
      cells.insert(
          cells.end(),
          {std::to_string(result.outcomes.samples), csv_text(answers.at(k)),
           point.has_new_answer ? "yes" : "no", std::string{name(result.stop)},
           csv_number(result.loss_bound.value_or(infinity)),
           csv_number(result.regret_bound.value_or(infinity)), std::to_string(result.evaluations)});
      text += csv_line(cells);
    };
    add_row(has_costs ? "total cost" : "welfare", result.outcomes.welfare, change.welfare,
            point.span.value_or(Interval{}));
    if (result.profile.empty()) continue;
    for (const std::vector<Index>& twins : game.space.twins(result.profile)) {
      const Index i = twins[0];
      // A change is of a whole role.
      const bool is_role = std::ssize(twins) == std::ssize(detail::members_of_role(game.space, i));
      add_row((is_role && twins.size() > 1 ? game.space.role(i) : detail::player_labels(game)[i]) +
                  (has_costs ? " cost" : " utility"),
              result.outcomes.utilities[i], is_role ? change.utilities[i] : Interval{}, {});
    }
    for (const auto& [name, interval] : result.outcomes.measures)
      add_row("measure " + name, interval, change.measures[name], {});
  }
  return text;
}

}  // namespace arise::io
