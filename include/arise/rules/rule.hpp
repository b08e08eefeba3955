#pragma once

#include <any>
#include <concepts>
#include <utility>

#include <arise/core/random.hpp>
#include <arise/run/result.hpp>
#include <arise/search/search_state.hpp>
#include <arise/space/tape.hpp>
#include <arise/surrogate/model_options.hpp>

namespace arise {

/// Chooses the next profile to simulate. Four more members are optional:
///
///     Answer answer(const SearchState&) const;                  // by default, the leader
///     void prepare(const ProfileSpace&, ModelOptions&) const;   // by default, require_enumerable
///     bool mixes() const;                                       // whether answers are mixed
///     void record(Tape&);                                       // its state, for a journal
template <class R>
concept Rule = std::copyable<R> && requires(R& rule, const SearchState& state, Random& random) {
  { rule.next(state, random) } -> std::convertible_to<Proposal>;
};

/// The profile whose loss has the least upper bound, or one as good in which each role acts alike.
Answer leading_answer(const SearchState& state);

/// The default rule. It takes the leader and a challenger in turn, and simulates whatever profile
/// tells most about the deviations that threaten that candidate.
struct DeviationRule {
  /// It takes a game of any size.
  static void prepare(const ProfileSpace& /*space*/, ModelOptions& /*model*/) {}

  static Proposal next(const SearchState& state, Random& random);
};

/// Any rule behind one type, with the defaults for the members that it lacks.
class AnyRule {
 public:
  template <class R>
    requires(!std::derived_from<R, AnyRule> && Rule<R>)
  explicit AnyRule(R rule) : rule_{std::move(rule)}, members_{&members_of<R>} {}

  Proposal next(const SearchState& state, Random& random) {
    return members_->next(rule_, state, random);
  }
  [[nodiscard]] Answer answer(const SearchState& state) const {
    return members_->answer(rule_, state);
  }
  void prepare(const ProfileSpace& space, ModelOptions& model) const {
    members_->prepare(rule_, space, model);
  }
  [[nodiscard]] bool mixes() const { return members_->mixes(rule_); }
  void record(Tape& tape) { members_->record(rule_, tape); }

 private:
  struct Members {
    Proposal (*next)(std::any&, const SearchState&, Random&);
    Answer (*answer)(const std::any&, const SearchState&);
    void (*prepare)(const std::any&, const ProfileSpace&, ModelOptions&);
    bool (*mixes)(const std::any&);
    void (*record)(std::any&, Tape&);
  };

  template <class R>
  static constexpr Members members_of{
      [](std::any& rule, const SearchState& state, Random& random) -> Proposal {
        return std::any_cast<R&>(rule).next(state, random);
      },
      []([[maybe_unused]] const std::any& rule, const SearchState& state) -> Answer {
        if constexpr (requires(const R& own) { own.answer(state); }) {
          return std::any_cast<const R&>(rule).answer(state);
        } else {
          static_assert(
              !requires { &R::answer; },
              "a rule's answer must be a const member that takes a SearchState");
          return leading_answer(state);
        }
      },
      []([[maybe_unused]] const std::any& rule, const ProfileSpace& space,
         [[maybe_unused]] ModelOptions& model) {
        if constexpr (requires(const R& own) { own.prepare(space, model); }) {
          std::any_cast<const R&>(rule).prepare(space, model);
        } else {
          static_assert(
              !requires { &R::prepare; },
              "a rule's prepare must be a const member that takes a ProfileSpace and "
              "ModelOptions&");
          require_enumerable(space);
        }
      },
      []([[maybe_unused]] const std::any& rule) -> bool {
        if constexpr (requires(const R& own) { own.mixes(); })
          return std::any_cast<const R&>(rule).mixes();
        return false;
      },
      []([[maybe_unused]] std::any& rule, [[maybe_unused]] Tape& tape) {
        if constexpr (Recordable<R>) tape(std::any_cast<R&>(rule));
      }};

  std::any rule_;
  const Members* members_;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/rules/deviation_rule.ipp>
#endif
