#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>
#include <nlohmann/json.hpp>

#include <arise/core/types.hpp>
#include <arise/run/query.hpp>
#include <arise/run/result.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

/// Queries and results as JSON. A number that is not finite becomes null.
namespace arise::io {

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as a simulator's message may hold, become U+FFFD.
inline std::string one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

inline Json to_json(const Eigen::VectorXd& values) {
  return std::vector<double>(values.data(), values.data() + values.size());
}

inline Json to_json(Interval interval) { return Json::array({interval.lower, interval.upper}); }

inline Json to_json(std::optional<double> value) { return value ? Json(*value) : Json(); }

/// `indices` and `actions`. An action is a name or a list of coordinates.
inline Json to_json(const ProfileSpace& space, const Profile& x) {
  if (x.empty()) return {{"indices", nullptr}, {"actions", nullptr}};
  Json indices = Json::array();
  Json actions = Json::array();
  for (Index i = 0; i < x.players(); ++i) {
    const ActionSet& set = space.actions(i);
    indices.push_back(set.is_finite() ? Json(x.index(i)) : Json());
    actions.push_back(set.is_named() ? Json(set.name(x.index(i))) : to_json(x.action(i)));
  }
  return {{"indices", std::move(indices)}, {"actions", std::move(actions)}};
}

inline Json to_json(const ProfileSpace& space, const std::vector<Profile>& profiles) {
  Json list = Json::array();
  for (const Profile& x : profiles) list.push_back(to_json(space, x));
  return list;
}

inline Json to_json(const ProfileSpace& space, const Query& query) {
  Json out{{"id", query.id}, {"seed", query.seed}};
  out.update(to_json(space, query.profile));
  if (!query.parameters.empty()) out["parameters"] = query.parameters;
  return out;
}

inline Json to_json(const ProfileSpace& space, const std::optional<Deviation>& deviation) {
  if (!deviation) return nullptr;
  const Index i = deviation->player;
  const Profile& moved = deviation->profile;
  const ActionSet& set = space.actions(i);
  return {{"player", deviation->player},
          {"index", set.is_finite() ? Json(moved.index(i)) : Json()},
          {"action", set.is_named() ? Json(set.name(moved.index(i))) : to_json(moved.action(i))},
          {"gain", deviation->gain},
          {"standard_error", to_json(deviation->standard_error)}};
}

inline Json to_json(const Outcomes& outcomes) {
  Json out{{"welfare", to_json(outcomes.welfare)},
           {"utilities", Json::array()},
           {"measures", Json::object()},
           {"samples", outcomes.samples},
           {"rarest", to_json(outcomes.rarest)}};
  for (const Interval& each : outcomes.utilities) out["utilities"].push_back(to_json(each));
  for (const auto& [name, interval] : outcomes.measures) out["measures"][name] = to_json(interval);
  return out;
}

inline Json to_json(const ProfileSpace& space, const CheckedEquilibrium& equilibrium) {
  Json out = to_json(space, equilibrium.profile);
  for (const Eigen::VectorXd& each : equilibrium.strategies)
    out["strategies"].push_back(to_json(each));
  out["loss_bound"] = equilibrium.loss_bound;
  out["regret_bound"] = equilibrium.regret_bound;
  out.update(to_json(equilibrium));
  out["calls"] = equilibrium.calls;
  return out;
}

inline Json to_json(const ProfileSpace& space, const Check& check) {
  return {{"kind", name(check.kind)},
          {"requested", check.requested},
          {"delta", check.delta},
          {"rarest", to_json(check.rarest)},
          {"assumption", name(check.assumption)},
          {"assumes", in_words(check.assumption)},
          {"proof", check.is_proof()},
          {"covers", check.covers},
          {"fewest_calls", check.fewest_calls},
          {"bound_so_far", to_json(check.bound_so_far)},
          {"raw_loss", to_json(check.raw_loss)},
          {"calls_lacking", check.calls_lacking},
          {"witness", to_json(space, check.witness)},
          {"outliers", check.outliers},
          {"obstacle", check.obstacle}};
}

inline Json to_json(const ProfileSpace& space, const Result& result) {
  Json out = to_json(space, result.profile);
  for (const Eigen::VectorXd& each : result.strategies) out["strategies"].push_back(to_json(each));
  out["evaluations"] = result.evaluations;
  out["stop"] = name(result.stop);
  out["loss_bound"] = to_json(result.loss_bound);
  out["regret_bound"] = to_json(result.regret_bound);
  out["check"] = result.check ? to_json(space, *result.check) : Json();
  out.update(to_json(result.outcomes));
  out["forecast"] = result.forecast ? to_json(*result.forecast) : Json();
  out["calls_to_target"] = to_json(result.calls_to_target);
  out["model_loss"] = to_json(result.model_loss);
  out["unsimulated_deviations"] = result.unsimulated_deviations;
  out["failed_deviations"] = to_json(space, result.failed_deviations);
  out["players"] = Json::array();
  for (const PlayerSummary& player : result.players) {
    out["players"].push_back({{"utility", player.utility},
                              {"standard_error", player.standard_error},
                              {"noise", player.noise},
                              {"gain_bound", to_json(player.gain_bound)},
                              {"temptation", to_json(space, player.temptation)}});
  }
  out["equilibria"] = Json::array();
  for (const CheckedEquilibrium& each : result.equilibria)
    out["equilibria"].push_back(to_json(space, each));
  out["thoroughness"] = result.thoroughness;
  out["no_other_pure_equilibrium"] = result.no_other_pure_equilibrium;
  out["alternatives"] = to_json(space, result.alternatives);
  out["no_pure_equilibrium"] = result.no_pure_equilibrium;
  out["model_sees_no_pure_equilibrium"] = result.model_sees_no_pure_equilibrium;
  out["treated_as_exact"] = result.treated_as_exact;
  if (result.region) {
    out["region"] = {{"size", result.region->size},
                     {"no_equilibrium", result.region->no_equilibrium},
                     {"least_loss", to_json(result.region->least_loss)}};
  }
  out["contradiction"] = result.contradiction ? Json(*result.contradiction) : Json();
  out["infeasible"] = result.infeasible;
  out["failures"] = result.failures;
  out["last_error"] =
      result.failures > 0 || !result.last_error.empty() ? Json(result.last_error) : Json();
  return out;
}

}  // namespace arise::io
