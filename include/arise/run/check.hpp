#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>

namespace arise {

struct Deviation {
  Index player = 0;
  /// Where it leads.
  Profile profile{};
  double gain = 0;
  /// Only for a gain that comes from the model.
  std::optional<double> standard_error{};
};

/// What a check takes for granted about the noise, besides that seeds are independent.
enum class Assumption : char { exact, range, stated_noise, equal_repeats, no_rare_jump };

constexpr std::string_view name(Assumption assumption) {
  constexpr std::array names{"exact", "range", "stated_noise", "equal_repeats", "no_rare_jump"};
  return names[static_cast<std::size_t>(assumption)];
}

/// Completes "It assumes that".
constexpr std::string_view in_words(Assumption assumption) {
  constexpr std::array words{
      "the simulator is exact, as stated", "every value lies in the stated range",
      "the noise is Gaussian, and no larger than stated",
      "the simulator is exact, because its repeats were all equal; a rare win, or noise that "
      "ignores the seed, would look the same",
      "each gain's noise is symmetric, or else its rare high values add little to its mean"};
  return words[static_cast<std::size_t>(assumption)];
}

/// The audit or verification of the answer, whether finished or not, and what it rests on.
struct Check {
  enum class Kind : char { quick_audit, full_audit, verification };

  Kind kind = Kind::full_audit;
  /// The greatest chance that the bets give a wrong bound.
  double delta = 0;
  /// An outcome at least this common, at any one deviation, goes unseen with a chance of at most
  /// `delta`. It is 0 if the noise or the range was stated, and absent from a quick audit.
  std::optional<double> rarest{};
  Assumption assumption = Assumption::no_rare_jump;
  /// Which deviations the verdict covers, and how, in words.
  std::string covers{};
  /// The fewest samples that the check had of any deviation that it covers.
  Index fewest_calls = 0;
  /// What the samples show of the loss, or of the regret if that is the target.
  Interval raw_loss{};
  /// Until it ends: the bound that it has earned.
  std::optional<double> bound_so_far{};
  /// A forecast of the calls that it still needs, or the fewest if it is too early to say.
  Index calls_lacking = 0;
  /// The deviation that the samples most surely show to be profitable.
  std::optional<Deviation> witness{};
  /// The ids of a few results that lie far from the rest, and hold the bound up. They still count.
  std::vector<int> outliers{};
  /// Why it ended `undecided`.
  std::string obstacle{};
  /// The user asked for this check of this answer, and no search did.
  bool requested = false;

  /// Only a verification whose noise or range was stated is one.
  [[nodiscard]] bool is_proof() const { return kind == Kind::verification && rarest == 0.0; }
};

constexpr std::string_view name(Check::Kind kind) {
  constexpr std::array names{"quick_audit", "full_audit", "verification"};
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace arise
