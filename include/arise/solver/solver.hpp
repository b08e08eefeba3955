#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/kernels/default_kernel.hpp>
#include <arise/model/posterior.hpp>
#include <arise/rules/rule.hpp>
#include <arise/run/call.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>
#include <arise/space/tape.hpp>

namespace arise {

struct Past;

namespace detail {

class Engine;
class Form;
struct KeptVerdict;

const Form& pure_form();
const Form& mixed_form();

}  // namespace detail

/// What every `Solver` does, whatever its rule.
class AnySolver {
 public:
  AnySolver(const ProfileSpace& space, const Options& options, const AnyRule& rule,
            const KernelOrDefault& kernel = {});
  AnySolver(const AnySolver& other);
  AnySolver(AnySolver&& other) noexcept;
  AnySolver& operator=(AnySolver other) noexcept;
  ~AnySolver();

  [[nodiscard]] const ProfileSpace& space() const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] std::vector<Query> pending() const;

  /// Those that have ended, in that order, with costs turned into utilities.
  [[nodiscard]] const std::vector<Call>& calls() const;

  void observe(Observer observer);

  /// Lifts a stop that the observer asked for, or that a failing simulator caused.
  void resume();

  /// The calls in all, from now on.
  void set_budget(int calls);

  /// The search checks `x` before any candidate of its own, unless it has had one already. It
  /// leaves `x` only for a gain that the samples show.
  void propose(const MixedProfile& x);

  /// The next call to make. There is none when the run is over, or must wait for pending calls.
  std::optional<Query> ask();

  /// Asks for `x` in place of the solver's own choice, even past the budget or the target.
  Query ask_for(const Profile& x, std::optional<Seed> seed = std::nullopt);

  /// A utility that is not finite makes the call a failure.
  void tell(int id, const Outcome& outcome);

  /// The call counts against the budget and never enters the model.
  void fail(int id, const std::string& message);

  /// The game does not allow this query's profile.
  void tell_infeasible(int id);

  /// Brings a solver that has asked nothing to where an earlier one stood, without its work.
  void restore(Past past);

  /// What `restore` needs, besides the calls, to go on exactly as this solver would.
  [[nodiscard]] State state();

  /// For a later `restore`: every verdict so far, whether or not it stands. The list only grows.
  [[nodiscard]] const std::vector<detail::KeptVerdict>& verdicts() const;

  /// Turns the run to an audit of `x`, with up to `calls` more calls. Its samples are all fresh.
  void audit(const MixedProfile& x, int calls);

  /// Turns the run to showing that the loss of `x` is within `epsilon`, or that it is not.
  void verify(const MixedProfile& x, double epsilon, int calls,
              const Verification& verification = {});

  [[nodiscard]] Stop stop() const;

  /// A copy of the model, fitted to all the data. Its means are costs, if the simulator's are.
  [[nodiscard]] Posterior posterior() const;

  [[nodiscard]] Result result() const;

  /// What each deviation from `x`, which is as a rule the answer, would gain.
  [[nodiscard]] std::vector<Gain> gains(const MixedProfile& x) const;

  /// The fresh samples of `x` so far: from its checks, and from calls that measured it.
  [[nodiscard]] Samples samples(const MixedProfile& x) const;

  /// What those say that it is worth.
  [[nodiscard]] Outcomes outcomes(const MixedProfile& x) const;

 protected:
  AnySolver(const ProfileSpace& space, const Options& options, AnyRule rule,
            const detail::Form& form, const KernelOrDefault& kernel);

 private:
  std::unique_ptr<detail::Engine> engine_;
};

using DefaultRule = DeviationRule;

/// The search as ask and tell. Several asks may be pending, and be told in any order. The state
/// depends only on the options and on the asks and tells so far.
///
///     Solver solver{space, options};
///     while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
///     Result result = solver.result();
template <Rule R = DefaultRule>
class Solver : public AnySolver {
 public:
  explicit Solver(const ProfileSpace& space, const Options& options = {}, R rule = {},
                  const KernelOrDefault& kernel = {})
      : AnySolver{space, options, AnyRule{rule}, form_of(rule), kernel} {}

 private:
  /// A program whose rule never mixes does not compile the search for mixtures.
  static const detail::Form& form_of([[maybe_unused]] const R& rule) {
    if constexpr (requires { rule.mixes(); }) {
      if (rule.mixes()) return detail::mixed_form();
    }
    return detail::pure_form();
  }
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/solver/solver.ipp>
#endif
