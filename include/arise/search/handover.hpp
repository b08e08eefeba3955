#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/terms.hpp>
#include <arise/samples/call_queue.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/search/scouting.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/situations.hpp>

// What the search does for a candidate before its check, and hands over with it.
namespace arise::detail {

/// The loss or regret of `x` at z standard errors, apart from the deviations that cannot be
/// simulated. It is no less than what a check has shown.
inline double believed_loss(const MixedProfile& x, const SearchState& state, double z) {
  const auto shown = x.is_pure() ? state.refuted.find(x.likeliest()) : state.refuted.end();
  double loss = 0;
  for (const Gains& player : state.gains(x))
    loss = with_gain(state.criterion, loss,
                     std::max(state.where_working(player.line, player.bound(z)).maxCoeff(), 0.0));
  return std::max(loss, shown != state.refuted.end() ? shown->second : 0);
}

/// A candidate whose deviations are being tried once each.
struct Scouting {
  MixedProfile x{};
  /// Where those deviations lead.
  std::vector<Profile> tried{};
  Index halvings = 0;

  void record(Tape& tape) { tape(x, tried, halvings); }

  /// Queues the calls behind one deviation's gain: all of them `again`, or else those that have
  /// never been made. A crowd's mixture gets one drawn call.
  void try_deviation(Index player, const Profile& moved, bool again, const Findings& found,
                     CallQueue& queue, Random& random) {
    const ProfileSpace& space = found.space;
    tried.push_back(moved);
    std::vector<Term> terms;
    if (is_drawn(space, x, found.regime())) {
      const Crowd crowd{space};
      terms.push_back({ProfileSpace::imitate(crowd.draw(crowd.stacked(x.strategies()), random),
                                             player, moved, player)});
    } else {
      terms = gain_terms(space, x, player, moved, situations(space, x, player, true));
    }
    for (const Term& term : terms) {
      const Profile y = found.regime().to_ask(space, term.profile);
      const auto is_it = [&](const Request& call) { return call.profile == y; };
      const bool is_made = again && found.log.at(y).works()
                               ? found.regime().has_settled(space, found.log, y)
                               : found.log.records().contains(y);
      if (space.is_feasible(y) && !is_made &&
          std::none_of(queue.calls.begin() + queue.asked, queue.calls.end(), is_it))
        queue.calls.push_back({y});
    }
  }

  /// The first calls: each player's likeliest gains, and `widely` random continuous actions.
  CallQueue begin(const Posterior& posterior, const Findings& found, bool widely, Random random) {
    const ProfileSpace& space = found.space;
    const Profile& own = x.likeliest();
    CallQueue queue;
    for (Index k = std::ssize(found.log.at(own).results);
         k < found.regime().repeats && space.is_feasible(own); ++k)
      queue.calls.push_back({own});
    for (const std::vector<Index>& twins : space.twins(own)) {
      const Index i = twins[0];
      std::vector<Profile> moved = first_scouts(gains(posterior, x, i), i, widely, random);
      for (const Index a : x.mixes(i) ? x.support(i) : std::vector<Index>{})
        moved.push_back(space.deviate(own, i, a));
      if (!x.mixes(i)) std::erase(moved, own);
      for (const Profile& each : moved) try_deviation(i, each, false, found, queue, random);
      // An exact simulator is otherwise asked one order of a role's players, which tests nothing.
      for (Index t = 0; found.is_exact() && x.strategies().empty() && !moved.empty() &&
                        twins.size() > 1 && t < std::min(std::ssize(twins), most_twins);
           ++t) {
        const Profile by_twin = ProfileSpace::imitate(own, twins[t], moved[0], i);
        if (by_twin != others_in_order(space, by_twin, std::nullopt) &&
            space.is_feasible(by_twin) && !found.log.records().contains(by_twin))
          queue.calls.push_back({by_twin});
      }
    }
    return queue;
  }

  /// A gain that an exact simulator has shown counts as tried, whichever call showed it.
  void add_known_gains(const Findings& found) {
    if (!found.is_exact() || !x.is_pure()) return;
    const Profile& own = x.likeliest();
    for (const auto& [moved, player, gain] : raw_gains(found.space, found.log, own)) {
      Profile by_first =
          ProfileSpace::imitate(own, found.space.first_twin(own, player), moved, player);
      if (gain > 0 && !found.space.actions(player).is_finite() &&
          std::count(tried.begin(), tried.end(), by_first) == 0)
        tried.push_back(std::move(by_first));
    }
  }

  /// Queues a call beside the likeliest cliff of each continuous player. A gain of `enough`
  /// matters.
  void look_for_cliffs(const Posterior& posterior, const Findings& found, double enough,
                       CallQueue& queue) {
    Random unused{0};
    if (++halvings > ScoutingTuning::most_halvings) return;
    for (const std::vector<Index>& twins : found.space.twins(x.likeliest())) {
      const Index i = twins[0];
      if (found.space.actions(i).is_finite()) continue;
      const RawLine line{found.space, x.likeliest(), i, tried, found.log};
      const double noise = std::max(std::sqrt(found.regime().variance(posterior.noise_variance(i))),
                                    found.log.rounding());
      if (const auto moved =
              beside_a_cliff(found.space, line, i, std::max(enough, line.best()), noise))
        try_deviation(i, *moved, false, found, queue, unused);
    }
  }

  /// What the raw gains of a pure candidate add up to, beyond their noise; and where the
  /// greatest leads.
  [[nodiscard]] std::pair<double, Profile> raw_loss(const Posterior& posterior,
                                                    const Findings& found,
                                                    Criterion criterion) const {
    double total = 0;
    std::pair<double, Profile> best{0, x.likeliest()};
    for (const std::vector<Index>& twins :
         x.is_pure() ? found.space.twins(x.likeliest()) : std::vector<std::vector<Index>>{}) {
      const RawLine line{found.space, x.likeliest(), twins[0], tried, found.log};
      const double gain =
          line.sure_gain(found.regime().variance(posterior.noise_variance(twins[0])));
      total = with_gain(criterion, total, gain, static_cast<double>(twins.size()));
      if (gain > best.first) best = {gain, line.profiles[argmax(line.gains)]};
    }
    return {total, best.second};
  }

  /// The continuous actions to check: the obvious ones, and the best that were tried, by their raw
  /// gains and by the model.
  [[nodiscard]] std::vector<Move> shortlist(const Posterior& posterior,
                                            const Findings& found) const {
    const ProfileSpace& space = found.space;
    std::vector<Move> moves;
    for (const std::vector<Index>& twins : space.twins(x.likeliest())) {
      const Index i = twins[0];
      if (space.actions(i).is_finite()) continue;
      const std::vector<Profile> obvious = obvious_deviations(gains(posterior, x, i), i);
      std::set<Profile> chosen(obvious.begin(), obvious.end());
      const RawLine line{space, x.likeliest(), i, tried, found.log};
      for (const Index k : least(-line.gains, found.regime().most_handed_over))
        chosen.insert(line.profiles[k]);
      chosen.erase(x.likeliest());
      for (const Profile& moved : chosen) {
        if (space.is_feasible(moved)) moves.push_back({i, Profile::no_index, moved.action(i)});
      }
    }
    return moves;
  }
};

/// With no target to go by, a gain matters if it is a quarter of one call's noise, which some
/// samples can resolve, or a thousandth of the utilities' range.
inline double noise_unit(const Posterior& posterior, const SampleLog& log) {
  double variance = 0;
  for (Index i = 0; i < posterior.players(); ++i) variance += posterior.noise_variance(i);
  return std::max({std::sqrt(variance / static_cast<double>(posterior.players())) / 4,
                   1e-3 * log.values().width(), log.rounding()});
}

}  // namespace arise::detail
