#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <arise/check/symmetry.hpp>
#include <arise/check/terms.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/result.hpp>
#include <arise/space/roles.hpp>

// Whether a verdict still holds. That follows from the study, and is never stored.
namespace arise::detail {

/// A verdict, with what it was made under.
struct KeptVerdict : Verdict {
  Options terms{};
  /// What the study stated then. A check that the user asked for may state other things.
  Statements study{};
  Stop stop = Stop::running;
  /// The places of the verdicts on the equilibria that its search had found before it.
  std::vector<std::size_t> follows{};

  /// What its samples show the loss, or the regret, to be at least.
  [[nodiscard]] double least(bool by_regret) const {
    if (check.kind == Check::Kind::quick_audit) return 0;
    const bool is_shared_out = by_regret && !terms.regret;
    return check.raw_loss.lower / static_cast<double>(is_shared_out ? x.likeliest().players() : 1);
  }
};

struct Standing {
  enum class Kind : char { stands, withdrawn, outdated, overruled, earlier_game, earlier_release };

  Kind kind = Kind::stands;
  std::string reason{};

  [[nodiscard]] bool holds() const { return kind == Kind::stands; }
  [[nodiscard]] std::string_view name() const {
    constexpr std::array names{"stands",    "withdrawn",    "outdated",
                               "overruled", "earlier game", "earlier release"};
    return names[static_cast<std::size_t>(kind)];
  }
};

/// Equal but for swaps within a role, and for the six digits in which probabilities are printed.
inline bool is_same_play(const ProfileSpace& space, const MixedProfile& x, const MixedProfile& y) {
  if (x.is_pure() || y.is_pure()) {
    return x.is_pure() == y.is_pure() && others_in_order(space, x.likeliest(), std::nullopt) ==
                                             others_in_order(space, y.likeliest(), std::nullopt);
  }
  return std::equal(x.strategies().begin(), x.strategies().end(), y.strategies().begin(),
                    [](const Eigen::VectorXd& p, const Eigen::VectorXd& q) {
                      return (p - q).cwiseAbs().maxCoeff() < 1e-5;
                    });
}

/// The statement that differs now, if any. A check's own lasts until the study changes that one.
inline std::optional<std::string> changed_statement(const KeptVerdict& verdict,
                                                    const Statements& now) {
  const Statements own = verdict.terms.statements();
  const auto differs = [&](auto Statements::* field) {
    return now.*field != own.*field && now.*field != verdict.study.*field;
  };
  if (now.minimise != own.minimise)
    return own.minimise ? "it took the values for costs" : "it took the values for utilities";
  if (differs(&Statements::noise))
    return own.noise ? text("it took the noise to be ", *own.noise) : "a noise is now stated";
  if (differs(&Statements::range)) return "the stated range has changed";
  if (differs(&Statements::known_variances)) return "known_variances has changed";
  if (differs(&Statements::skip_failing_seeds)) return "skip_failing_seeds has changed";
  return std::nullopt;
}

/// What the samples say against the verdict's assumption about the noise, if anything.
inline std::optional<std::string> belied_assumption(const KeptVerdict& verdict,
                                                    const Findings& found) {
  const Findings own{found.space, found.log, verdict.terms.statements()};
  const Interval range = own.stated.range.value_or(Interval{});
  const Assumption assumed = verdict.check.assumption;
  if (found.log.values().lower < range.lower || found.log.values().upper > range.upper)
    return "a result lies outside the range that it assumed";
  const bool is_belied = assumed == Assumption::equal_repeats
                             ? found.log.belies_noise(0)
                             : assumed != Assumption::no_rare_jump && own.assumption() != assumed;
  if (is_belied) return "repeated calls differ by more than it assumed";
  return std::nullopt;
}

/// An exact simulator's single result can refute a bound.
inline std::optional<std::string> exact_refutation(const Verdict& verdict, const Findings& found) {
  const Profile& x = verdict.x.likeliest();
  if (verdict.check.assumption != Assumption::exact || !verdict.x.is_pure()) return std::nullopt;
  for (const auto& [moved, player, gain] : raw_gains(found.space, found.log, x)) {
    if (gain > verdict.bounds[player] + found.log.rounding())
      return text("it is refuted by call ",
                  found.log.calls()[found.log.at(moved).results[0]].query.id, ", in which player ",
                  player, " gains ", gain);
  }
  return std::nullopt;
}

/// A gain that has been seen outweighs a check that saw none, whichever came first.
inline std::optional<std::string> refutation(const Verdict& verdict, const KeptVerdict& other,
                                             const Findings& found) {
  const bool by_regret = other.terms.regret.has_value();
  const double least = other.least(by_regret);
  if (least <= verdict.bound(by_regret).value_or(infinity) + found.log.rounding() ||
      !is_same_play(found.space, verdict.x, other.x))
    return std::nullopt;
  const double third_digit = std::pow(10.0, std::floor(std::log10(least)) - 2);
  return text("it is refuted by another check, which shows a ", by_regret ? "regret" : "loss",
              " of at least ", std::floor(least / third_digit) * third_digit);
}

/// One for each verdict on this game. `found` has the study's calls and its present statements.
inline std::vector<Standing> standings(const std::vector<KeptVerdict>& verdicts,
                                       const Findings& found, const std::set<int>& withdrawn) {
  using Kind = Standing::Kind;
  std::vector<Standing> grounds;
  for (const KeptVerdict& each : verdicts) {
    const auto lost = std::find_if(each.evidence.begin(), each.evidence.end(),
                                   [&](int id) { return withdrawn.contains(id); });
    std::optional<std::string> change = changed_statement(each, found.stated);
    if (lost != each.evidence.end()) {
      grounds.push_back({Kind::withdrawn, text("it rests on call ", *lost)});
    } else if (change || (change = belied_assumption(each, found))) {
      grounds.push_back({Kind::outdated, *change});
    } else {
      grounds.emplace_back();
    }
  }
  std::vector<Standing> all = grounds;
  std::optional<SymmetryTest> symmetry;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!all[k].holds() || verdicts[k].bounds.empty()) continue;
    if (!symmetry) symmetry.emplace(found, verdicts[k].check.delta);
    std::optional<std::string> against = exact_refutation(verdicts[k], found);
    for (std::size_t other = 0; other < all.size() && !against; ++other) {
      if (grounds[other].holds()) against = refutation(verdicts[k], verdicts[other], found);
    }
    if (symmetry->contradiction) all[k] = {Kind::outdated, *symmetry->contradiction};
    if (against) all[k] = {Kind::overruled, *against};
  }
  return all;
}

}  // namespace arise::detail
