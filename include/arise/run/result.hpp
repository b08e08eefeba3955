#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/run/check.hpp>
#include <arise/run/outcomes.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>

namespace arise {

enum class Stop : char {
  running,
  /// `loss_bound` is at most epsilon.
  target_reached,
  budget_spent,
  /// The observer asked for it.
  interrupted,
  /// The simulator keeps failing; `last_error` has its message.
  simulator_failed,
  /// Every profile has been tried, and there is no noise or the samples put all above epsilon.
  exhausted,
  /// An audit ended with a `loss_bound`, and met no target.
  audited,
  /// A requested verification showed that the loss is above epsilon.
  refuted,
  /// A check can go no further; `check->obstacle` says why.
  undecided,
  /// `loss_bound` is at most epsilon, among the continuous actions that were tried.
  target_reached_on_sample
};

constexpr std::string_view name(Stop stop) {
  constexpr std::array names{
      "running",   "target_reached", "budget_spent", "interrupted", "simulator_failed",
      "exhausted", "audited",        "refuted",      "undecided",   "target_reached_on_sample"};
  return names[static_cast<std::size_t>(stop)];
}

inline std::ostream& operator<<(std::ostream& out, Stop stop) { return out << name(stop); }

/// What ARISE's region of interest looked like when the answer was chosen.
struct RegionSummary {
  Index size = 0;
  /// The model sees no pure equilibrium on the grid.
  bool no_equilibrium = false;
  /// [min LCB_f, min UCB_f]: the model's interval for the least loss of any profile.
  Interval least_loss{};
};

/// What a rule takes to be the best so far.
struct Answer {
  MixedProfile profile{};
  std::optional<RegionSummary> region{};
};

/// One player's position at the answer, by the model or by samples, whichever is surer.
struct PlayerSummary {
  /// A cost, if `Options::minimise` is set. Gains are always improvements.
  double utility = 0;
  double standard_error = 0;
  /// The other action of greatest expected gain, if the player has another.
  std::optional<Deviation> temptation{};
  /// The standard deviation of one call's noise, as stated or learnt.
  double noise = 0;
  /// With `loss_bound`: the check's bound on what this player could gain.
  std::optional<double> gain_bound{};
};

/// One of several equilibria, with what it is worth.
struct CheckedEquilibrium : Outcomes {
  Profile profile{};
  Strategies strategies{};
  double loss_bound = 0;
  double regret_bound = 0;

  /// As for a `Result`.
  [[nodiscard]] MixedProfile answer(const ProfileSpace& space) const {
    return strategies.empty() ? profile : MixedProfile{space, strategies};
  }
};

struct Result {
  /// Empty until a simulator call has succeeded. With `strategies`, each player's likeliest action.
  Profile profile{};
  /// Only for a mixed answer. Every loss, gain and utility here is then of these, not of `profile`.
  Strategies strategies{};
  /// Simulator calls told so far, failed ones included.
  int evaluations = 0;
  Stop stop = Stop::running;
  /// What a check of the answer has earned, whether or not that meets the target.
  std::optional<double> loss_bound{};
  std::optional<Check> check{};
  /// With `loss_bound`: the same for the greatest gain of any one player.
  std::optional<double> regret_bound{};
  /// What the answer is worth, from the samples of its checks and of `measure`.
  Outcomes outcomes{};
  /// With `Options::equilibria`: those that passed, the best first.
  std::vector<CheckedEquilibrium> equilibria{};
  /// How far the search for them went, in words.
  std::string thoroughness{};
  /// The samples show that no other pure profile meets the target, near-copies apart.
  bool no_other_pure_equilibrium = false;
  /// While a target is unmet: the further calls that it usually takes. If it is too early to say,
  /// the upper end is infinite.
  std::optional<Interval> forecast{};
  /// The likeliest number in that range, once it has an upper end.
  std::optional<double> calls_to_target{};
  /// Where the model alone puts the profile's loss, at 3 standard errors; from `Arise`,
  /// between LCB_f and UCB_f. It can be confidently wrong.
  Interval model_loss{0, infinity};
  /// The deviations from `profile` that no call has tried or that only failed.
  double unsimulated_deviations = 0;
  /// Those that only failed. A bound does not cover them.
  std::vector<Profile> failed_deviations{};
  std::vector<PlayerSummary> players{};
  /// Profiles well apart from `profile` that the model cannot rule out as equilibria.
  std::vector<Profile> alternatives{};
  /// The samples show that no profile is an equilibrium. Try `solve_mixed`.
  bool no_pure_equilibrium = false;
  /// The model alone believes so. It can be confidently wrong.
  bool model_sees_no_pure_equilibrium = false;
  /// No noise was stated, and every repeat gave the same values. A rare win, or noise that ignores
  /// the seed, would look the same.
  bool treated_as_exact = false;
  /// Only from `AriseRule`.
  std::optional<RegionSummary> region{};
  /// What the samples say against a declared symmetry. There is then no `loss_bound`.
  std::optional<std::string> contradiction{};
  /// The profiles that the simulator has called infeasible on every seed.
  int infeasible = 0;
  int failures = 0;
  std::string last_error{};

  /// `strategies` if there are any, and otherwise `profile`: what to audit, verify or score.
  [[nodiscard]] MixedProfile answer(const ProfileSpace& space) const {
    return strategies.empty() ? profile : MixedProfile{space, strategies};
  }
};

/// What one player would gain by always taking one action, while the others keep to the answer.
struct Gain {
  enum class Source : char {
    model,
    /// A check's fresh samples.
    samples,
    /// A check's samples, of any of the players of this role who act alike.
    role
  };

  Index player = 0;
  /// Where it leads.
  Profile profile{};
  /// How often the answer takes this action.
  double probability = 0;
  double gain = 0;
  double standard_error = 0;
  Source source = Source::model;
  Index samples = 0;

  /// What it may well gain.
  [[nodiscard]] double upper() const { return gain + 2 * standard_error; }
};

constexpr std::string_view name(Gain::Source source) {
  constexpr std::array names{"model", "samples", "role"};
  return names[static_cast<std::size_t>(source)];
}

}  // namespace arise
