#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/engine/form.hpp>
#include <arise/engine/standing.hpp>

namespace arise::detail {

/// What a run wants a verdict on.
struct Goal {
  const Options& options;
  Check::Kind kind;
  /// The candidate of a check that the user asked for.
  std::optional<MixedProfile> requested;
  const Form& form;
  /// The greatest bound that meets the target.
  double acceptable;
};

/// Every verdict on the game, from this run and earlier ones, and those that serve the run's goal.
class Verdicts {
 public:
  /// Oldest first. None is ever changed or removed.
  std::vector<KeptVerdict> all;

  /// The one that ends the run.
  std::optional<Verdict> last;
  /// In a search for several equilibria, those that have passed.
  std::vector<Verdict> passed;
  /// Of the search's other candidates, the one with the least bound.
  std::optional<Verdict> fallback;
  /// The requested checks that have shown a loss above the target.
  std::vector<Verdict> refuted;
  /// The places in `all` of `passed`, and then of `last`.
  std::vector<std::size_t> in_use;

  /// Works out all the members above from `all`.
  void review(const Goal& goal, const Findings& found, const std::set<int>& withdrawn) {
    standings_ = standings(all, found, withdrawn);
    last = fallback = std::nullopt;
    passed.clear();
    refuted.clear();
    in_use = goal.options.equilibria && !goal.requested ? longest_list(goal, found.space)
                                                        : std::vector<std::size_t>{};
    for (const std::size_t k : in_use) passed.push_back(as_answer(all[k], goal, found.space));
    if (const std::optional<std::size_t> k = final_verdict(goal, found.space)) {
      last = as_answer(all[*k], goal, found.space);
      in_use.push_back(*k);
    }
    for (std::size_t k = 0; k < all.size() && !goal.requested; ++k) {
      if (standings_[k].holds()) weigh(all[k], goal, found.space);
    }
  }

  /// Whether a new result at `x` could take away a verdict that is in use.
  [[nodiscard]] bool may_turn_on(const Profile& x, const Findings& found) const {
    for (std::size_t k = 0; k < standings_.size(); ++k) {
      const bool is_exact = all[k].check.assumption == Assumption::exact;
      if (standings_[k].holds() &&
          (belied_assumption(all[k], found) || (is_exact && deviator(all[k].x.likeliest(), x))))
        return true;
    }
    return false;
  }

  /// Takes the bound from a verdict that is not among these, if one of them refutes it.
  void vet(Verdict& verdict, const Findings& found) const {
    std::optional<std::string> against =
        verdict.bounds.empty() ? std::nullopt : exact_refutation(verdict, found);
    for (std::size_t k = 0; k < standings_.size() && !against; ++k) {
      if (standings_[k].holds()) against = refutation(verdict, all[k], found);
    }
    if (against) verdict.block(*against);
  }

  /// Whether a verdict on a candidate that the search leaves could ever matter.
  [[nodiscard]] bool is_news(const Verdict& verdict, const ProfileSpace& space,
                             Criterion criterion) const {
    return beats_fallback(verdict, criterion) ||
           std::any_of(all.begin(), all.end(), [&](const Verdict& each) {
             return is_same_play(space, each.x, verdict.x) &&
                    each.bound(criterion) < verdict.check.raw_loss.lower;
           });
  }

  /// About how long the run was when it found its latest of several equilibria; 0 before the first.
  [[nodiscard]] int calls_until_last_pass() const {
    return passed.empty() || passed.back().evidence.empty() ? 0 : passed.back().evidence.back() + 1;
  }

  /// How many calls the checks that the user asked for rest on.
  [[nodiscard]] int requested_calls() const {
    std::set<int> ids;
    for (const Verdict& each : all) {
      if (each.check.requested && each.ruling != Ruling::blocked)
        ids.insert(each.evidence.begin(), each.evidence.end());
    }
    return static_cast<int>(ids.size());
  }

  [[nodiscard]] bool has(const Verdict& verdict) const {
    return std::any_of(all.begin(), all.end(), [&](const Verdict& each) {
      return each.x == verdict.x && each.bounds == verdict.bounds &&
             each.evidence == verdict.evidence && each.ruling != Ruling::improvable;
    });
  }

 private:
  /// A search for mixtures gives even a pure answer as strategies.
  static Verdict as_answer(Verdict verdict, const Goal& goal, const ProfileSpace& space) {
    if (verdict.x.is_pure())
      verdict.x = goal.requested ? *goal.requested
                                 : goal.form.express(space, verdict.x).value_or(verdict.x);
    return verdict;
  }

  /// Whether it promises at least what a new check would.
  static bool is_as_strict(const KeptVerdict& verdict, const Goal& goal) {
    const Options& own = verdict.terms;
    return statements_of(own) == statements_of(goal.options) && own.delta <= goal.options.delta &&
           own.rarest.value_or(1) <= goal.options.rarest.value_or(1) &&
           verdict.check.kind >= goal.kind;
  }

  static bool has_form_of(const Verdict& verdict, const Goal& goal, const ProfileSpace& space) {
    return goal.form.express(space, verdict.x) == verdict.x;
  }

  [[nodiscard]] bool beats_fallback(const Verdict& verdict, Criterion criterion) const {
    return verdict.bound(criterion) < (fallback ? fallback->bound(criterion) : infinity);
  }

  /// Whether it is what the same run would make again.
  static bool has_same_terms(const KeptVerdict& verdict, const Goal& goal,
                             const ProfileSpace& space) {
    const Options& own = verdict.terms;
    const Options& now = goal.options;
    const bool is_same_task = goal.requested
                                  ? verdict.check.requested && verdict.check.kind == goal.kind
                                  : !verdict.check.requested && has_form_of(verdict, goal, space) &&
                                        own.check_kind() == goal.kind;
    return is_same_task && statements_of(own) == statements_of(now) && own.epsilon == now.epsilon &&
           own.regret == now.regret && own.best_bound == now.best_bound && own.delta == now.delta &&
           own.rarest == now.rarest;
  }

  [[nodiscard]] bool meets(std::size_t k, const Goal& goal, const ProfileSpace& space) const {
    const KeptVerdict& verdict = all[k];
    return standings_[k].holds() && verdict.ruling == Ruling::passed &&
           (goal.options.target() || goal.options.equilibria) && is_as_strict(verdict, goal) &&
           goal.form.express(space, verdict.x) &&
           verdict.bound(goal.options.criterion()) <= goal.acceptable;
  }

  /// Two passes may be one equilibrium, blurred, unless one's search knew of the other.
  [[nodiscard]] std::vector<std::size_t> longest_list(const Goal& goal,
                                                      const ProfileSpace& space) const {
    std::vector<std::size_t> longest;
    for (std::size_t k = 0; k < all.size(); ++k) {
      std::vector<std::size_t> list = all[k].follows;
      list.push_back(k);
      std::erase_if(list, [&](std::size_t each) { return each > k || !meets(each, goal, space); });
      if (list.size() > longest.size()) longest = std::move(list);
    }
    longest.resize(std::min<std::size_t>(longest.size(), *goal.options.equilibria));
    return longest;
  }

  /// The first that meets a search's target, or else the latest that ended the same run.
  [[nodiscard]] std::optional<std::size_t> final_verdict(const Goal& goal,
                                                         const ProfileSpace& space) const {
    std::optional<std::size_t> latest;
    for (std::size_t k = 0; k < all.size(); ++k) {
      const KeptVerdict& each = all[k];
      if (!goal.requested && meets(k, goal, space)) {
        if (!goal.options.equilibria) return k;
        continue;
      }
      const bool is_of_this_run = goal.requested
                                      ? is_same_play(space, each.x, *goal.requested) &&
                                            each.x.likeliest() == goal.requested->likeliest()
                                      : each.follows == in_use;
      if (standings_[k].holds() && each.is_final() && is_of_this_run &&
          has_same_terms(each, goal, space))
        latest = k;
    }
    return latest;
  }

  void weigh(const KeptVerdict& verdict, const Goal& goal, const ProfileSpace& space) {
    const Criterion criterion = goal.options.criterion();
    if (verdict.check.requested) {
      const double least = verdict.least(criterion);
      if (least > goal.options.target().value_or(infinity))
        refuted.emplace_back(verdict).check.raw_loss = {least, infinity};
    } else if (verdict.ruling != Ruling::open && goal.options.checks() &&
               is_as_strict(verdict, goal) && has_form_of(verdict, goal, space) &&
               beats_fallback(verdict, criterion)) {
      fallback = verdict;
    }
  }

  std::vector<Standing> standings_;
};

}  // namespace arise::detail
