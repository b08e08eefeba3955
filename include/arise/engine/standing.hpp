#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <arise/check/symmetry.hpp>
#include <arise/check/terms.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>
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
  [[nodiscard]] double least(Criterion criterion) const {
    if (check.kind == Check::Kind::quick_audit) return 0;
    // A loss is no less than the regret, and the regret no less than an even share of the loss.
    return criterion == terms.criterion()
               ? check.raw_loss.lower
               : even_gain(terms.criterion(), check.raw_loss.lower, x.likeliest().players());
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
  const Statements own = statements_of(verdict.terms);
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
  const Findings own{found.space, found.log, statements_of(verdict.terms)};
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

/// The differences in one player's utility between the calls after `last` at two profiles. Calls
/// pair up by their seeds, and the rest in turn.
inline std::vector<double> later_gains(const SampleLog& log, const Profile& from, const Profile& to,
                                       Index player, int last) {
  const auto later = [&](const Profile& x) {
    std::map<Seed, double> paid;
    for (const Index place : log.at(x).results) {
      const Query& query = log.calls()[place].query;
      if (query.id > last) paid[query.seed] = log.outcome(place).utilities[player];
    }
    return paid;
  };
  std::map<Seed, double> own = later(from);
  std::vector<double> gains;
  std::vector<double> unpaired;
  for (const auto& [seed, paid] : later(to)) {
    const auto twin = own.extract(seed);
    twin ? gains.push_back(paid - twin.mapped()) : unpaired.push_back(paid);
  }
  auto base = own.begin();
  for (std::size_t k = 0; k < std::min(unpaired.size(), own.size()); ++k)
    gains.push_back(unpaired[k] - base++->second);
  return gains;
}

/// Calls of any origin that came after a verdict can refute it. A mistake here costs a new check,
/// so it takes far more than that check's own level.
inline std::optional<std::string> later_refutation(const Verdict& verdict, const Findings& found) {
  constexpr double beyond_doubt = 1e4;
  const Profile& x = verdict.x.likeliest();
  if (!verdict.x.is_pure() || verdict.evidence.empty()) return std::nullopt;
  const int last = *std::max_element(verdict.evidence.begin(), verdict.evidence.end());
  for (const auto& [moved, player, overall] : raw_gains(found.space, found.log, x)) {
    const std::vector<double> gains = later_gains(found.log, x, moved, player, last);
    const double bound = verdict.bounds[player] + found.log.rounding();
    const double mean =
        std::accumulate(gains.begin(), gains.end(), 0.0) / std::max<double>(gains.size(), 1);
    if (mean <= bound) continue;
    Bet bet{Assumption::no_rare_jump, mean - bound};
    for (const double gain : gains) bet.add({gain, gain}, found.log.rounding());
    if (bet.wealth(bound, -1) > beyond_doubt)
      return text("it is refuted by later calls, in which player ", player, " gains at ", moved);
  }
  return std::nullopt;
}

/// A gain that has been seen outweighs a check that saw none, whichever came first.
inline std::optional<std::string> refutation(const Verdict& verdict, const KeptVerdict& other,
                                             const Findings& found) {
  const Criterion criterion = other.terms.criterion();
  const double least = other.least(criterion);
  if (least <= verdict.bound(criterion) + found.log.rounding() ||
      !is_same_play(found.space, verdict.x, other.x))
    return std::nullopt;
  const double third_digit = std::pow(10.0, std::floor(std::log10(least)) - 2);
  return text("it is refuted by another check, which shows a ", name(criterion), " of at least ",
              std::floor(least / third_digit) * third_digit);
}

/// One for each verdict on this game. `found` has the study's calls and its present statements.
inline std::vector<Standing> standings(const std::vector<KeptVerdict>& verdicts,
                                       const Findings& found, const std::set<int>& withdrawn) {
  using Kind = Standing::Kind;
  std::vector<Standing> grounds;
  // One that has lost under half of its calls still sends an earlier pass to a new check.
  std::set<std::size_t> partly_withdrawn;
  for (const KeptVerdict& each : verdicts) {
    std::vector<int> lost;
    std::copy_if(each.evidence.begin(), each.evidence.end(), std::back_inserter(lost),
                 [&](int id) { return withdrawn.contains(id); });
    std::optional<std::string> change = changed_statement(each, found.stated);
    if (!change) change = belied_assumption(each, found);
    if (!change && 2 * lost.size() < each.evidence.size()) partly_withdrawn.insert(grounds.size());
    Standing& standing = grounds.emplace_back();
    if (change) standing = {Kind::outdated, *change};
    if (!lost.empty()) standing = {Kind::withdrawn, text("it rests on call ", lost[0])};
  }
  std::vector<Standing> all = grounds;
  std::optional<SymmetryTest> symmetry;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!all[k].holds() || verdicts[k].bounds.empty()) continue;
    if (!symmetry) symmetry.emplace(found, verdicts[k].check.delta);
    std::optional<std::string> against = exact_refutation(verdicts[k], found);
    for (std::size_t other = 0; other < all.size() && !against; ++other) {
      if (grounds[other].holds() || (other > k && partly_withdrawn.contains(other)))
        against = refutation(verdicts[k], verdicts[other], found);
    }
    if (!against) against = later_refutation(verdicts[k], found);
    if (symmetry->contradiction) all[k] = {Kind::outdated, *symmetry->contradiction};
    if (against) all[k] = {Kind::overruled, *against};
  }
  return all;
}

}  // namespace arise::detail
