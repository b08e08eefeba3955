#pragma once

#include <optional>
#include <string>

#include <arise/check/loss_check.hpp>
#include <arise/engine/known_table.hpp>
#include <arise/rules/rule.hpp>
#include <arise/run/result.hpp>
#include <arise/search/search_state.hpp>

namespace arise::detail {

/// How a run differs between answers that are pure profiles and answers that are mixed strategies.
class Form {
 public:
  Form() = default;
  Form(const Form&) = delete;
  Form& operator=(const Form&) = delete;
  virtual ~Form() = default;

  /// That of its search's state in a journal.
  [[nodiscard]] virtual const char* name() const = 0;

  /// `x` as an answer of this form, if it can be one.
  [[nodiscard]] virtual std::optional<MixedProfile> express(const ProfileSpace& space,
                                                            const MixedProfile& x) const = 0;

  /// Whether the search draws its calls from the answer, and has no use for single profiles.
  [[nodiscard]] virtual bool draws_calls(const ProfileSpace& space) const = 0;

  /// The calls that a search for the best bound makes before its check, at the most.
  [[nodiscard]] virtual double longest_search(double usual) const = 0;

  /// The candidate to check next, unless all that are left are copies of known equilibria.
  [[nodiscard]] virtual std::optional<MixedProfile> nominee(const AnyRule& rule,
                                                            const SearchState& state,
                                                            double target) const = 0;

  /// The candidate next to one whose check shows a gain, if answers have neighbours.
  [[nodiscard]] virtual std::optional<Profile> successor(const LossCheck& check,
                                                         const ProfileSpace& space) const = 0;

  /// For a check that no answer meets `target`, if it seems so.
  [[nodiscard]] virtual std::optional<Brief> case_against_all(const SearchState& state,
                                                              const SampleLog& log,
                                                              double target) const = 0;

  /// The best answer of a whole table that is no copy of a known equilibrium.
  [[nodiscard]] virtual std::optional<MixedProfile> best_of(const KnownTable& table,
                                                            const KnownEquilibria& known) const = 0;

  /// What a check of `x` may subtract from its samples to lessen their noise.
  [[nodiscard]] virtual ControlVariate guess(const Posterior& posterior, const MixedProfile& x,
                                             const Findings& found) const = 0;

  /// Adds what the search can say against pure equilibria. The samples may have `shown` that there
  /// is none but those that the result lists.
  virtual void describe_absence(Result& result, const SearchState& state, bool shown) const = 0;
};

}  // namespace arise::detail
