#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/check/bet.hpp>
#include <arise/check/sampler.hpp>
#include <arise/check/statements.hpp>
#include <arise/run/check.hpp>
#include <arise/samples/failure_policy.hpp>

// What a check is asked to do, and what it hands back, as plain data.
namespace arise::detail {

struct CheckTuning {
  /// With nothing stated, a rare outcome gets its chance to show: this many samples a deviation,
  /// this many calls in all, and this share of the run's calls spread evenly.
  static constexpr double fewest_samples = 6;
  static constexpr double fewest_audit_calls = 200;
  static constexpr double fewest_verification_calls = 1000;
  static constexpr double even_share = 0.4;
  /// It takes at least this wealth to show a gain. A search looks for a better candidate once the
  /// gains that show add up to this share of ε, since one that only just meets it is dear to check.
  static constexpr double least_to_show = 10;
  static constexpr double improvable_share = 0.5;
  /// For the best bound, each aim is this share of the way from the gains to the last bound.
  static constexpr double tightening = 0.8;
  /// This much of the slack is shared evenly, since a few samples may misjudge a player's noise.
  static constexpr double even_allowance = 0.2;
};

struct CheckTerms {
  Check::Kind kind = Check::Kind::full_audit;
  std::optional<double> epsilon{};
  Criterion criterion = Criterion::loss;
  /// In place of a target, the check goes on for as long as there are calls.
  bool best_bound = false;
  /// That of the whole run, and this check's share of it.
  double delta = 0;
  double share = 1;
  std::optional<double> rarest{};
  /// The candidate is not the search's to replace.
  bool is_requested = false;
  /// So it is with the search's last word on a whole table, which no user has asked for.
  bool concludes = false;
  /// The run has no bound yet, so this check earns one before it gives way.
  bool owes_bound = false;
  /// The size of one player's gain that matters, which sets the stakes.
  double unit = 1;
  /// What the log lets checks assume. A check lapses if that changes.
  Assumption made_under = Assumption::no_rare_jump;
  int calls_before = 0;
  Random random{0};

  [[nodiscard]] bool verifies() const { return kind == Check::Kind::verification; }
  [[nodiscard]] double level() const { return share * delta; }

  /// The samples that each deviation needs with nothing stated, where a round takes this many
  /// calls, and they have `had` that many on average.
  [[nodiscard]] double fewest_samples(double round, double had = 0) const {
    const double calls =
        verifies() ? CheckTuning::fewest_verification_calls : CheckTuning::fewest_audit_calls;
    const double usual =
        std::max(calls / round, CheckTuning::even_share * (calls_before / round + had));
    return std::max(std::ceil(rarest ? samples_to_see(*rarest, delta) : usual),
                    CheckTuning::fewest_samples);
  }

  void record(Tape& tape) {
    tape(kind, epsilon, criterion, best_bound, delta, share, rarest, is_requested, concludes,
         owes_bound, unit, made_under, calls_before, random);
  }
};

/// Those of a search's check, as far as the options decide them.
inline CheckTerms terms_of(const Options& options) {
  return {.kind = options.check_kind(),
          .epsilon = options.target(),
          .criterion = options.criterion(),
          .best_bound = options.best_bound,
          .delta = options.delta,
          .rarest = options.rarest};
}

/// What the search hands over. It is frozen before the first sample.
struct Brief {
  CheckTerms terms{};
  MixedProfile x{};
  /// The deviations of the continuous players. Those of the others are all checked.
  std::vector<Move> tried{};
  ControlVariate guess{};
  /// In place of a candidate: every profile, with deviations that seem to put it above ε.
  std::vector<std::pair<Profile, std::vector<Move>>> table{};

  void record(Tape& tape) { tape(terms, x, tried, guess, table); }
};

enum class Ruling : char {
  open,
  passed,
  refuted,
  /// The samples suggest a better candidate.
  improvable,
  /// The candidate fails, or the samples have belied what was stated. That is no verdict.
  dropped,
  /// No candidate can get a bound until the user acts.
  blocked
};

constexpr std::string_view name(Ruling ruling) {
  constexpr std::array names{"open", "passed", "refuted", "left", "dropped", "blocked"};
  return names[static_cast<std::size_t>(ruling)];
}

/// Where a check stood when it was last read.
struct Verdict {
  struct Gain {
    Move move{};
    double mean = 0;
    double standard_error = 0;
    Index samples = 0;
    /// They stand for all the players of one role who act alike.
    bool is_pooled = false;
  };

  MixedProfile x{};
  Ruling ruling = Ruling::open;
  Check check{};
  bool concludes = false;
  /// On each player's gain; empty if there is no bound.
  std::vector<double> bounds{};
  std::vector<Gain> gains{};
  /// The ids of the calls that it rests on.
  std::vector<int> evidence{};
  /// Those of them from this id on were made for the check, once its candidate was fixed.
  int fresh_from = std::numeric_limits<int>::max();

  Verdict() = default;
  Verdict(MixedProfile candidate, const CheckTerms& terms)
      : x{std::move(candidate)},
        check{.kind = terms.kind,
              .delta = terms.delta,
              .assumption = terms.made_under,
              .requested = terms.is_requested && !terms.concludes},
        concludes{terms.concludes} {}

  /// The check has ended, and not because the search left it.
  [[nodiscard]] bool is_final() const {
    return ruling != Ruling::open && ruling != Ruling::improvable;
  }

  /// Infinite if there is none.
  [[nodiscard]] double bound(Criterion criterion) const {
    double total = bounds.empty() ? infinity : 0;
    for (const double each : bounds) total = with_gain(criterion, total, each);
    return total;
  }

  void block(std::string obstacle) {
    ruling = Ruling::blocked;
    check.obstacle = std::move(obstacle);
    check.raw_loss = {};
    check.bound_so_far.reset();
    bounds.clear();
  }
};

/// Why `x` can have no bound, if it may play a profile that never gives a result.
inline std::optional<std::string> hangs_on_failure(const MixedProfile& x, const SampleLog& log) {
  if (log.is_clean()) return std::nullopt;
  const FailurePolicy failures{log};
  for (const auto& [played, record] : log.records()) {
    if ((record.is_infeasible() || failures.is_given_up(record)) && x.may_play(played))
      return text("the answer hangs on the profile ", played,
                  record.is_infeasible() ? ", which is infeasible" : ", which keeps failing",
                  "; have the simulator return payoffs there");
  }
  return std::nullopt;
}

}  // namespace arise::detail
