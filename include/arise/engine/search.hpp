#pragma once

#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <arise/check/checker.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/engine/verdicts.hpp>
#include <arise/model/posterior.hpp>
#include <arise/rules/rule.hpp>
#include <arise/run/options.hpp>
#include <arise/samples/failure_policy.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/candidates.hpp>
#include <arise/search/failing_region.hpp>
#include <arise/search/search_state.hpp>

namespace arise::detail {

inline std::shared_ptr<const FailingRegion> failing_region(const ProfileSpace& space,
                                                           const SampleLog& log) {
  if (log.is_clean() && !space.is_constrained()) return {};
  std::vector<Profile> failing;
  std::vector<Profile> working;
  for (const auto& [x, record] : log.records()) {
    if (record.only_fails() || record.is_infeasible()) failing.push_back(x);
    if (record.works()) working.push_back(x);
  }
  if (failing.empty() && !space.is_constrained()) return {};
  return std::make_shared<const FailingRegion>(space, failing, working);
}

/// The last few seeds, with the profiles that have been asked on each.
inline std::map<Seed, std::vector<Profile>> latest_seeds(const SampleLog& log,
                                                         const std::vector<Query>& pending) {
  constexpr std::size_t offered = 3;
  std::map<Seed, std::vector<Profile>> seeds;
  const auto note = [&](const Query& query) {
    const bool is_ours = query.id != Call::earlier && query.seed < first_foreign_seed;
    if (is_ours && (seeds.size() < offered || seeds.contains(query.seed)))
      seeds[query.seed].push_back(query.profile);
  };
  std::for_each(pending.rbegin(), pending.rend(), note);
  std::for_each(log.calls().rbegin(), log.calls().rend(),
                [&](const Call& call) { note(call.query); });
  return seeds;
}

/// Those that differ only by swaps within a role count as one.
inline double feasible_count(const Grid& grid) {
  const Mask feasible = grid.feasible();
  if (!grid.space().has_shared_roles()) return static_cast<double>(feasible.count());
  double count = 0;
  for (Index k = 0; k < grid.size(); ++k)
    count += feasible[k] &&
                     others_in_order(grid.space(), grid.profile(k), std::nullopt) == grid.profile(k)
                 ? 1
                 : 0;
  return count;
}

/// What a search may read of its run. It lasts only while the log stands still.
struct RunView {
  const SampleLog& log;
  const Checker& checker;
  const Verdicts& verdicts;
  const Regime& regime;
  const Form& form;
  /// How many profiles the space allows.
  double profiles;
  Random random;
  const Options& options;
};

inline KnownEquilibria known_equilibria(const RunView& run) {
  KnownEquilibria known{.rounding = run.log.rounding(),
                        .ridge = run.regime.ridge * run.options.target().value_or(0),
                        .blur = run.regime.blur};
  for (const Verdict& each : run.verdicts.passed) known.all.push_back(each.x);
  return known;
}

/// Of the candidates that were left lately, and of those that were refuted.
inline std::map<Profile, double> shown_losses(const RunView& run) {
  std::map<Profile, double> shown;
  for (const auto& [x, left] : run.checker.left) {
    if (run.log.ledger().asked() / run.regime.memory < std::max(left.second, 1))
      shown[x] = left.first;
  }
  for (const Verdict& each : run.verdicts.refuted) {
    if (each.x.is_pure()) shown[each.x.likeliest()] = each.check.raw_loss.lower;
  }
  return shown;
}

/// A posterior that allows for the calls under way. A batch of asks shares one.
class Anticipation {
 public:
  /// Each pending call makes every later ask dearer, so only about this many of the latest count.
  static constexpr Index most_pending = 100;

  /// The result lasts until the next call.
  const Posterior& of(const Posterior& posterior, const SampleLog& log,
                      const std::vector<Query>& pending) {
    if (ended_ != log.calls().size() || count_ >= 2 * most_pending) anticipated_.reset();
    if (!anticipated_) {
      // What cannot be simulated must not lure a rule by its uncertainty either.
      if (pending.empty() && log.failures().empty()) return posterior;
      anticipated_.emplace(posterior);
      for (const auto& [x, record] : log.records()) {
        if (record.only_fails()) anticipated_->anticipate(x);
      }
      ended_ = log.calls().size();
      count_ = 0;
      next_id_ = std::ssize(pending) > most_pending ? pending.end()[-most_pending].id : 0;
    }
    for (const Query& query : pending) {
      if (query.id < next_id_) continue;
      anticipated_->anticipate(query.profile, query.seed);
      ++count_;
    }
    next_id_ = log.ledger().next_id();
    return *anticipated_;
  }

 private:
  std::optional<Posterior> anticipated_;
  std::size_t ended_ = 0;
  Index count_ = 0;
  int next_id_ = 0;
};

/// A rule, with the profiles from which its search along lines begins.
struct Search {
  /// How many of a round's best profiles the next one begins from.
  static constexpr Index kept_starts = 4;

  /// For a profile to take the place of one that cannot be simulated.
  static constexpr int random_tries = 10'000;

  AnyRule rule;
  std::vector<Profile> starts{};
  Anticipation anticipation{};

  void record(Tape& tape) {
    tape.new_row();
    tape(starts);
    tape.new_row();
    tape(rule);
  }

  [[nodiscard]] SearchState state_of(const Posterior& posterior, const RunView& run) const {
    const int asked = run.log.ledger().asked();
    return {.posterior = posterior,
            .round = asked,
            .failing = failing_region(posterior.space(), run.log),
            .refuted = shown_losses(run),
            .starts = starts,
            .known = known_equilibria(run),
            .criterion = run.options.criterion(),
            .random = run.random};
  }

  void keep_starts(const SearchState& state, const Form& form) {
    if (state.enumerates() || form.draws_calls(state.posterior.space())) return;
    starts.clear();
    for (const Candidate& each : shortlist(state)) {
      if (std::ssize(starts) < kept_starts) starts.push_back(each.profile);
    }
  }

  /// The rule's choice; nothing if an exact simulator has been asked every profile.
  std::optional<Request> next(const Posterior& posterior, const RunView& run, Random random) {
    const ProfileSpace& space = posterior.space();
    // Calls that are drawn at random have no need to keep out of each other's way.
    const bool draws = run.form.draws_calls(space);
    const std::vector<Query> awaited = draws ? std::vector<Query>{} : run.log.ledger().pending();
    SearchState state =
        state_of(draws ? posterior : anticipation.of(posterior, run.log, awaited), run);
    if (run.regime.settles) {
      for (const auto& [x, record] : run.log.records())
        state.taken.push_back(others_in_order(space, x, std::nullopt));
      if (static_cast<double>(std::set<Profile>(state.taken.begin(), state.taken.end()).size()) >=
          run.profiles)
        return std::nullopt;
    } else if (4.0 * std::ssize(awaited) < space.size()) {
      // In a smaller game, they may be well worth asking again.
      for (const Query& query : awaited)
        state.taken.push_back(others_in_order(space, query.profile, std::nullopt));
    }
    if (posterior.shares_noise()) state.seeds = latest_seeds(run.log, awaited);
    const Proposal chosen = rule.next(state, random);
    keep_starts(state, run.form);
    space.require_member(chosen);
    const FailurePolicy failures{run.log};
    const auto is_futile = [&](const Profile& x) {
      const Record& record = run.log.at(x);
      return !space.is_feasible(x) || record.is_infeasible() || failures.is_given_up(record) ||
             run.regime.has_settled(space, run.log, x);
    };
    if (!is_futile(chosen)) return Request{chosen, chosen.seed};
    for (int k = 0; k < random_tries; ++k) {
      if (Profile x = random_counts(space, random); !is_futile(x)) return Request{std::move(x)};
    }
    require(run.log.ledger().asked() > 0, "no feasible profile has been found, in ", random_tries,
            " random tries");
    return space.is_feasible(chosen) && !run.regime.settles ? std::optional{Request{chosen}}
                                                            : std::nullopt;
  }
};

}  // namespace arise::detail
