#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/sample_log.hpp>

// A wild result is either its seed's scenario, and part of the game, or the machine's mistake. Only
// the same call again can tell which.
namespace arise::detail {

struct GlitchTuning {
  /// Two repeats are suspect if they differ by this many times the median of the latest pairs.
  static constexpr double wild = 15;
  /// The median of n pairs may be small by chance, so the factor is raised by this over n².
  static constexpr double caution = 100;
  static constexpr Index fewest_pairs = 3;
  static constexpr Index latest_pairs = 64;
  /// The simulator is trusted once this many suspects have come out the same, and two more for each
  /// glitch: one of a suspect pair is innocent.
  static constexpr int trusted = 4;
  /// Calls of one profile on one seed, which leaves room for two glitches among them.
  static constexpr Index most_votes = 7;
};

/// A suspect call that is still to be settled. It may be under way.
inline std::optional<Request> suspect_call(const SampleLog& log) {
  const SampleLog::Echoes& heard = log.echoes();
  if (log.has_ties() || heard.unrelated > 0 ||
      heard.same >= GlitchTuning::trusted + 2 * heard.glitches)
    return std::nullopt;
  const std::vector<SampleLog::Step> latest(
      log.steps().end() - std::min(std::ssize(log.steps()), GlitchTuning::latest_pairs),
      log.steps().end());
  // Two seeds may differ alike at every profile, so each pair of seeds counts once.
  std::set<std::pair<Seed, Seed>> pairs;
  std::vector<double> sizes;
  for (const SampleLog::Step& step : latest) {
    if (pairs.emplace(log.calls()[step.earlier].query.seed, log.calls()[step.later].query.seed)
            .second)
      sizes.push_back(step.size);
  }
  const Index count = std::ssize(sizes);
  if (count < GlitchTuning::fewest_pairs) return std::nullopt;
  std::nth_element(sizes.begin(), sizes.begin() + (count - 1) / 2, sizes.end());
  const double most = GlitchTuning::wild *
                      (1 + GlitchTuning::caution / static_cast<double>(count * count)) *
                      sizes[(count - 1) / 2];
  for (const SampleLog::Step& step : latest) {
    if (step.size <= most) continue;
    for (const Index place : {step.later, step.earlier}) {
      const Query& query = log.calls()[place].query;
      if (query.id == Call::earlier || query.seed >= first_foreign_seed) continue;
      const Attempts& attempts = log.at(query.profile).on(query.seed);
      // A machine that has erred once may err twice alike.
      const bool is_open = attempts.lead < (heard.glitches > 0 ? 3 : 2) &&
                           std::ssize(attempts.votes) < GlitchTuning::most_votes;
      if (is_open && attempts.failures.count == 0) return Request{query.profile, query.seed};
    }
  }
  return std::nullopt;
}

}  // namespace arise::detail
