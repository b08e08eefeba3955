#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/rounds.hpp>

namespace arise::detail {

/// Bounds the loss of one candidate, with a bet on each deviation. A player's bound is wrong only
/// if the bet on their best deviation is, so each bet must reach players / δ.
class LossCheck {
 public:
  /// Players who are checked as one. The claims from `first` to `end` are the first one's moves.
  struct Group {
    std::vector<Index> twins;
    Index first = 0;
    Index end = 0;
    double allowance = infinity;
  };

  LossCheck(const Brief& brief, const Findings& found)
      : x{brief.x}, terms{brief.terms}, rounds{lay_out(brief, found)} {}

  MixedProfile x;
  CheckTerms terms;
  std::vector<Group> groups;
  std::vector<Move> moves;
  Rounds rounds;
  /// Why the last review found it blocked.
  std::string obstacle;

  /// The wealth at which a claim stands.
  [[nodiscard]] double goal() const { return std::max<double>(groups.size(), 1) / terms.level(); }

  /// Reads the latest samples, and judges them. `calls_left` is what the budget has.
  Ruling review(const Findings& found, double calls_left) {
    rounds.read(found);
    obstacle = failing_deviation(found);
    if (terms.verifies() && found.stated.noise && found.assumption() == Assumption::no_rare_jump)
      obstacle = "repeated calls differ by more than the stated noise allows";
    if (found.assumption() != terms.made_under && obstacle.empty()) return Ruling::dropped;
    if (const std::optional<std::string> cause = hangs_on_failure(x, found.log)) {
      if (!terms.is_requested && x.is_pure()) return Ruling::dropped;
      obstacle = *cause;
    }
    if (!obstacle.empty()) return Ruling::blocked;
    const bool is_improvable =
        rounds.is_exact() ? settle_claims(calls_left) : weigh_claims(calls_left);
    if (terms.is_requested && terms.verifies() && is_refuted()) return Ruling::refuted;
    if (is_improvable && (!terms.owes_bound || total(bounds()) < infinity))
      return Ruling::improvable;
    return rounds.is_open() ? Ruling::open : Ruling::passed;
  }

  /// The search has nothing better, so it is not asked again until the check is twice as long.
  void hold() { next_look_ = 2 * rounds.queue.asked; }

  /// Some deviation lacks its first few samples.
  [[nodiscard]] bool is_early() const {
    return std::any_of(rounds.claims.begin(), rounds.claims.end(), [&](const Claim& claim) {
      return claim.trials < (rounds.is_stated() && !claim.missing
                                 ? 1
                                 : std::min(CheckTuning::fewest_samples, rounds.fewest(claim)));
    });
  }

  /// The loss or the regret, from one gain a group.
  [[nodiscard]] double total(const std::vector<double>& gains) const {
    double sum = 0;
    for (std::size_t g = 0; g < groups.size(); ++g)
      sum = with_gain(terms.criterion, sum, gains[g], static_cast<double>(groups[g].twins.size()));
    return sum;
  }

  /// On each group's gain; infinite while it is early.
  [[nodiscard]] std::vector<double> bounds() const {
    std::vector<double> most =
        greatest([&](const Bet& bet, double from) { return bet.upper_bound(goal(), from); });
    // Bisection may overshoot the allowances, at which every claim is known to stand.
    for (std::size_t g = 0; g < most.size() && !rounds.is_open(); ++g)
      most[g] = std::min(most[g], groups[g].allowance);
    return is_early() ? std::vector<double>(most.size(), infinity) : most;
  }

  /// What the samples show the loss to be at least, by bets at δ / deviations.
  [[nodiscard]] double lower_bound() const {
    const double goal = static_cast<double>(moves.size()) / terms.level();
    return total(greatest([&](const Bet& bet, double from) {
      return bet.mean() > from ? bet.lower_bound(goal, from) : from;
    }));
  }

  [[nodiscard]] bool is_refuted() const {
    const auto is_tried = [&](const Claim& each) { return each.trials >= rounds.fewest(each); };
    return terms.epsilon && total(best_gains()) > *terms.epsilon &&
           (rounds.is_exact() ||
            std::all_of(rounds.claims.begin(), rounds.claims.end(), is_tried)) &&
           lower_bound() > *terms.epsilon;
  }

  /// What the gains that show add up to.
  [[nodiscard]] double shown() const {
    return total(
        greatest([&](const Bet& bet, double /*from*/) { return shows(bet) ? bet.mean() : 0; }));
  }

  /// The claim whose gain shows most surely. There must be one.
  [[nodiscard]] Index surest() const {
    const auto sure = [&](const Claim& each) {
      return shows(each.bet) ? each.bet.mean(-2) : -infinity;
    };
    return std::max_element(rounds.claims.begin(), rounds.claims.end(),
                            [&](const Claim& a, const Claim& b) { return sure(a) < sure(b); }) -
           rounds.claims.begin();
  }

  /// Each group's best gain so far, at `z` standard errors, and a share of what those leave of the
  /// aim. A claim costs variance / slack², so the total is least if the shares go by the cube roots
  /// of the costs. Allowances only say where to sample next; no bound depends on them.
  [[nodiscard]] std::vector<double> allowances(double z = 0) const {
    const double aim = this->aim();
    std::vector<double> split(groups.size(), aim);
    if (!is_shared(terms.criterion) || aim == 0) return split;
    const std::vector<double> best = best_gains(z);
    const double left = std::max(aim - total(best), CheckTuning::even_allowance * aim / 2);
    const double players = total(std::vector<double>(groups.size(), 1));
    for (std::size_t g = 0; g < groups.size(); ++g) {
      double cost = 1e-100;
      for (Index k = groups[g].first; k < groups[g].end; ++k) {
        const Bet& bet = rounds.claims[k].bet;
        cost += bet.variance() / left / left /
                std::pow((best[g] - bet.mean(z)) / left + 1 / players, 3);
      }
      split[g] = std::cbrt(cost / static_cast<double>(groups[g].twins.size()));
    }
    const double costs = total(split);
    const double scale = (1 - 1e-12) * aim / (total(best) + left);  // lest rounding pass the aim
    for (std::size_t g = 0; g < groups.size(); ++g)
      split[g] = scale * (best[g] + left * std::lerp(split[g] / costs, 1 / players,
                                                     CheckTuning::even_allowance));
    return split;
  }

  void record(Tape& tape) { tape(gap_, next_look_); }

 private:
  /// Fills in the groups and moves. An audit relies on the roles; a verification tries every
  /// player, unless they are a crowd. A stated noise, even 0, says nothing of a drawn profile.
  Rounds lay_out(const Brief& brief, const Findings& found) {
    constexpr Index most_verified_players = 32;
    const ProfileSpace& space = found.space;
    const bool pools = !terms.verifies() ||
                       (x.is_pure() ? space.players() > most_verified_players : is_crowd(space));
    std::vector<std::vector<Index>> all =
        (pools ? space : space.with_roles(std::vector<std::string>(space.players())))
            .twins(x.likeliest());
    for (const std::vector<Index>& twins : all) {
      const Index i = twins[0];
      const Index first = std::ssize(moves);
      for (Index a = 0; space.actions(i).is_finite() && a < space.actions(i).size(); ++a) {
        const bool is_allowed =
            !x.is_pure() || space.is_feasible(space.deviate(x.likeliest(), i, a));
        if (is_allowed && (x.mixes(i) || a != x.likeliest().index(i))) moves.push_back({i, a});
      }
      for (const Move& move : brief.tried) {
        if (move.player == i) moves.push_back(move);
      }
      if (std::ssize(moves) > first) groups.push_back({twins, first, std::ssize(moves)});
    }
    const Regime& regime = regime_under(terms.made_under);
    if (is_drawn(space, x, regime))
      return {Drawn{space, x, moves, brief.guess, terms.random.stream(0)}, std::ssize(moves),
              found.stated.range ? Assumption::range : Assumption::no_rare_jump, terms};
    return {summed(space, x, moves, all, regime), std::ssize(moves), terms.made_under, terms,
            x.is_pure() && !found.stated.known_variances ? x.likeliest() : Profile{}};
  }

  /// For each group, the greatest `value` of its bets, or 0. That also gets the greatest so far.
  template <std::invocable<const Bet&, double> Value>
  [[nodiscard]] std::vector<double> greatest(const Value& value) const {
    std::vector<double> most(groups.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      for (Index k = groups[g].first; k < groups[g].end; ++k) {
        if (rounds.claims[k].bet.count() > 0)
          most[g] = std::max<double>(most[g], value(rounds.claims[k].bet, most[g]));
      }
    }
    return most;
  }

  [[nodiscard]] std::vector<double> best_gains(double z = 0) const {
    return greatest([&](const Bet& bet, double /*from*/) { return bet.mean(z); });
  }

  /// Among many deviations some seem to gain by chance, so it takes a wealth of their number.
  [[nodiscard]] bool shows(const Bet& bet) const {
    return bet.mean() > 0 &&
           bet.wealth(0, -1) >= std::max<double>(moves.size(), CheckTuning::least_to_show);
  }

  /// The bound to sample towards. An audit with no target in reach settles for one that is within
  /// one sample's noise of the gains.
  [[nodiscard]] double aim() const {
    if (terms.best_bound) return total(best_gains()) + gap_;
    if (terms.epsilon && (!terms.is_requested || terms.verifies() || !is_refuted()))
      return *terms.epsilon;
    std::vector<double> each = greatest(
        [&](const Bet& bet, double /*from*/) { return bet.mean() + std::sqrt(bet.variance()); });
    for (double& gain : each) gain += terms.unit;
    return total(each);
  }

  void allow() {
    const std::vector<double> split = allowances();
    for (std::size_t g = 0; g < groups.size(); ++g) {
      groups[g].allowance = split[g];
      for (Index k = groups[g].first; k < groups[g].end; ++k) {
        Claim& claim = rounds.claims[k];
        claim.is_open = claim.trials < rounds.fewest(claim) ||
                        (!claim.is_left_out() && claim.bet.wealth(split[g]) < goal());
      }
    }
  }

  /// Whether the search should look for a candidate whose gains are below `most`.
  [[nodiscard]] bool shows_over(double most) const {
    return !terms.is_requested && total(best_gains()) > most && shown() > most;
  }

  /// With an exact simulator, one sample settles a claim. True if a better candidate is worth
  /// looking for.
  bool settle_claims(double calls_left) {
    for (Claim& claim : rounds.claims) claim.is_open = claim.trials < 1;
    return (!terms.best_bound || calls_left >= rounds.calls_a_round) &&
           shows_over(terms.epsilon.value_or(0));
  }

  /// The same with noise. For the best bound, ε is how close a new check would come with the calls
  /// that are left.
  bool weigh_claims(double calls_left) {
    allow();
    if (!rounds.is_open() && terms.best_bound) {
      gap_ = CheckTuning::tightening * (total(bounds()) - total(best_gains()));
      if (gap_ > 0) allow();
    }
    if (!rounds.is_open() || rounds.queue.asked < next_look_ || is_early() ||
        (terms.best_bound && calls_left < rounds.calls_a_round * 2 * std::log2(goal())))
      return false;
    const auto made = static_cast<double>(rounds.queue.asked);
    return shows_over(CheckTuning::improvable_share * (terms.best_bound
                                                           ? gap_ * std::sqrt(made / calls_left)
                                                           : terms.epsilon.value_or(0)));
  }

  /// Why the failures so far allow no bound, if they do not.
  [[nodiscard]] std::string failing_deviation(const Findings& found) const {
    const Statements& stated = found.stated;
    const bool needs_all = terms.verifies() || !x.is_pure() || stated.range;
    for (const Claim& claim : rounds.claims) {
      if (claim.censored && !stated.range && !stated.skip_failing_seeds)
        return text(
            "the profile ", *claim.censored,
            found.log.at(*claim.censored).infeasible_at ? " is infeasible" : " fails",
            " on some seeds and works on others, so those seeds may hide bad outcomes; mend the "
            "simulator, state the values' range, or set skip_failing_seeds (--skip-failing-seeds)");
      const bool fails = claim.missing && found.log.at(*claim.missing).only_fails();
      if (claim.is_left_out() ? needs_all && fails && claim.trials >= rounds.fewest(claim)
                              : claim.missing && !stated.skip_failing_seeds)
        return text("the profile ", *claim.missing, fails ? " keeps failing" : " is infeasible",
                    ", and this check needs it; have the simulator return payoffs there");
    }
    return "";
  }

  /// For the best bound: how far above the gains the aim lies.
  double gap_ = max_utility;
  Index next_look_ = 0;
};

}  // namespace arise::detail
