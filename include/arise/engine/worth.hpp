#pragma once

#include <optional>
#include <set>
#include <vector>

#include <arise/check/answer_samples.hpp>
#include <arise/check/intervals.hpp>
#include <arise/core/ranking.hpp>
#include <arise/engine/engine.hpp>

// The members of `Engine` that say what an answer is worth.
namespace arise::detail {

inline Samples Engine::samples(const MixedProfile& x) const {
  x.require_member(space());
  std::set<int> checked;
  for (const Verdict& each : verdicts_.all) {
    if (each.x.likeliest() != x.likeliest() || !is_same_play(space(), each.x, x)) continue;
    for (const int id : each.evidence) {
      if (id >= each.fresh_from) checked.insert(id);
    }
  }
  for (const Call& call : log_.calls()) {
    if (checker_.check && checker_.check->x == x && checker_.check->rounds.has(call.query))
      checked.insert(call.query.id);
  }
  Samples found = AnswerSamples{x, findings(), checked, options_.seed}.samples;
  found.range = options_.range.value_or(Interval{});
  for (Evaluation& each : found.each) each.outcome.utilities *= options_.minimise ? -1 : 1;
  return found;
}

inline Outcomes Engine::outcomes(const MixedProfile& x) const {
  return outcomes_of(samples(x), space().twins(x.likeliest()), options_.delta);
}

inline void Engine::plan_measuring(const MixedProfile& x) {
  const Samples had = samples(x);
  if (had.assumption == Assumption::exact) return;
  Index lacking = usual_samples - std::ssize(had.each);
  for (int k = 0; lacking > 0; ++k) {
    const Seed seed = measuring_seed(options_.seed, k);
    Profile played = played_on(space(), x, seed);
    if (log_.at(played).on(seed).result) continue;
    --lacking;
    if (!log_.at(played).seeds.contains(seed)) planned_.calls.push_back({std::move(played), seed});
  }
}

inline std::vector<std::pair<Verdict, Outcomes>> Engine::ranked_equilibria() const {
  const bool is_low_best =
      options_.rank_by ? options_.rank_by->starts_with('-') : options_.minimise;
  std::vector<Outcomes> worth;
  Eigen::ArrayXd cost(std::ssize(verdicts_.passed));
  for (Index k = 0; k < cost.size(); ++k) {
    Outcomes own = worth.emplace_back(outcomes(verdicts_.passed[k].x));
    const Interval value = options_.rank_by
                               ? own.measures[options_.rank_by->substr(is_low_best ? 1 : 0)]
                               : own.welfare;
    cost[k] =
        value.width() < infinity ? (is_low_best ? 1 : -1) * (value.lower + value.upper) : infinity;
  }
  std::vector<std::pair<Verdict, Outcomes>> ranked;
  for (const Index k : least(cost, cost.size()))
    ranked.emplace_back(verdicts_.passed[k], std::move(worth[k]));
  return ranked;
}

}  // namespace arise::detail
