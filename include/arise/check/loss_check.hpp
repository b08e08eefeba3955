#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/check/allowances.hpp>
#include <arise/check/rounds.hpp>
#include <arise/check/terms.hpp>

namespace arise::detail {

/// Bounds the loss of one candidate, with a bet on each deviation. A player's bound is wrong only
/// if the bet on their best deviation is, so each bet must reach players / δ.
class LossCheck {
 public:
  LossCheck(Candidacy candidacy, const CheckTerms& terms, const Findings& found, Random random,
            Assumption made_under)
      : candidacy_{std::move(candidacy)},
        terms_{terms},
        random_{random},
        made_under_{made_under},
        groups_{groups_of(found.space)},
        moves_{moves_of(found.space)},
        rounds_{rounds_of(found)} {
    std::set<Profile> round;
    for (Index k = 0; k < std::ssize(moves_); ++k) {
      const std::vector<Contrast::Part> parts = rounds_.contrast(k, 0).parts;
      for (const Contrast::Part& part : parts) round.insert(part.profile);
      const Move& move = moves_[k];
      const bool is_played =
          candidate().mixes(move.player) && candidate().strategies()[move.player][move.action] > 0;
      is_free_.push_back(
          parts.size() == 1 ||
          (is_played && !is_drawn(found.space, candidate(), made_under == Assumption::exact)));
    }
    round_calls_ = std::max<double>(round.size(), 1);
  }

  [[nodiscard]] const MixedProfile& candidate() const { return candidacy_.x; }
  [[nodiscard]] const CheckTerms& terms() const { return terms_; }
  [[nodiscard]] Assumption made_under() const { return made_under_; }
  /// The players who are checked as one, and the deviations of the first of each.
  [[nodiscard]] const std::vector<std::vector<Index>>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] Rounds& rounds() { return rounds_; }
  [[nodiscard]] const Rounds& rounds() const { return rounds_; }
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  /// As of the last review, whether each claim needs more samples.
  [[nodiscard]] const std::vector<bool>& open() const { return open_; }

  /// The wealth at which a claim stands.
  [[nodiscard]] double goal() const {
    return std::max<double>(groups_.size(), 1) / (terms_.share * terms_.delta);
  }

  /// The rounds that a claim needs, whatever its wealth. One that has no samples is tried as often
  /// as if nothing were stated, since it may work on some seeds.
  [[nodiscard]] double fewest(const Claim& claim, const Findings& found) const {
    const bool is_stated = rounds_.assumption() != Assumption::no_rare_jump;
    if (is_exact() || (is_stated && !terms_.rarest && !claim.missing)) return 1;
    return terms_.fewest_samples(round_calls_, found.log.ledger().asked());
  }

  /// Reads the latest samples, and judges them. `calls_left` is what the budget has.
  Standing review(const Findings& found, double calls_left) {
    rounds_.read(found);
    obstacle_ = obstacle(found);
    if (found.assumption() != made_under_ && obstacle_.empty()) return Standing::dropped;
    if (const std::optional<std::string> cause = hangs_on_failure(candidate(), found.log)) {
      if (!terms_.is_requested && candidate().is_pure()) return Standing::dropped;
      obstacle_ = *cause;
    }
    if (!obstacle_.empty()) return Standing::blocked;
    const std::vector<Temptations> all = temptations();
    bool is_open = allow(all, found);
    if (!is_open && terms_.best_bound && !is_exact()) {
      gap_ = CheckTuning::tightening * (bound() - total_gain(all, false));
      is_open = gap_ > 0 && allow(all, found);
    }
    if (terms_.is_requested && verifies() && is_refuted(found)) return Standing::refuted;
    const bool is_tempted = !terms_.is_requested && this->is_tempted(all, calls_left);
    if (is_tempted && (is_open || is_exact())) return Standing::tempted;
    return is_open ? Standing::open : Standing::passed;
  }

  /// Lays out the next round, after a review. A gain that costs no call of its own is sampled to
  /// the end, since an estimate is biased by stopping where it looks good.
  bool plan(const Findings& found) {
    std::vector<bool> wanted = open_;
    if (std::find(wanted.begin(), wanted.end(), true) == wanted.end()) return false;
    for (std::size_t k = 0; k < wanted.size(); ++k) wanted[k] = wanted[k] || is_free_[k];
    return rounds_.plan(
        std::move(wanted), [&](const Claim& claim) { return fewest(claim, found); }, found);
  }

  /// The search has nothing better, so it is not asked again until the check is twice as long.
  void hold() { next_look_ = 2 * rounds_.queue.asked; }

  /// Each mean is raised by `z` standard errors.
  [[nodiscard]] std::vector<Temptations> temptations(double z = 0) const {
    std::vector<Temptations> all;
    for (Index k = 0; k < std::ssize(moves_); ++k) {
      if (k == 0 || moves_[k].player != moves_[k - 1].player)
        all.push_back({static_cast<double>(groups_[all.size()].size())});
      const Bet& bet = rounds_.claims()[k].bet;
      if (bet.count() > 0)
        all.back().gains.push_back({k, bet.mean() + z * bet.standard_error(), bet.variance()});
    }
    return all;
  }

  /// What the gains that show add up to, and the claim of the surest. Among many deviations some
  /// seem to gain by chance, so a gain shows once the bet on it has a wealth of their number.
  [[nodiscard]] std::pair<double, Index> shown() const {
    double total = 0;
    const double goal = std::max(static_cast<double>(moves_.size()), CheckTuning::least_to_show);
    std::pair<double, Index> surest{-infinity, -1};
    for (const Temptations& each : temptations()) {
      double most = 0;
      for (const Temptations::Gain& gain : each.gains) {
        const Bet& bet = rounds_.claims()[gain.claim].bet;
        if (gain.mean <= 0 || bet.wealth(0, -1) < goal) continue;
        most = std::max(most, gain.mean);
        surest = std::max(surest, {gain.mean - 2 * bet.standard_error(), gain.claim});
      }
      total = with_gain(total, each.players, most, terms_.by_regret);
    }
    return {total, surest.second};
  }

  /// Where the surest gain leads, if the player's twins follow.
  [[nodiscard]] Profile successor(const ProfileSpace& space) const {
    const Move& move = moves_[shown().second];
    Profile x = candidate().likeliest();
    for (const std::vector<Index>& twins : groups_) {
      for (const Index i : twins) x = twins[0] == move.player ? move.from(space, x, i) : x;
    }
    return x;
  }

  /// On the gain of each group's players. It is infinite until every deviation has a few samples.
  [[nodiscard]] std::vector<double> bounds() const {
    std::vector<double> most(groups_.size());
    for (Index k = 0, g = 0; k < std::ssize(moves_); ++k) {
      g += moves_[k].player == groups_[g][0] ? 0 : 1;
      const Claim& claim = rounds_.claims()[k];
      if (claim.is_left_out()) continue;
      const double own =
          claim.trials < first_samples() ? infinity : claim.bet.upper_bound(goal(), most[g]);
      // Bisection may overshoot an allowance at which the claim is known to stand.
      most[g] = open_[k] || is_exact() ? own : std::min(own, std::max(allowances_[g], most[g]));
    }
    return most;
  }

  /// What the samples show the loss to be at least, by bets at δ / deviations; and the claim of the
  /// greatest such gain.
  [[nodiscard]] std::pair<double, Index> lower_bound() const {
    const double goal = static_cast<double>(moves_.size()) / (terms_.share * terms_.delta);
    double total = 0;
    std::pair<double, Index> greatest{0, -1};
    for (const Temptations& each : temptations()) {
      double most = 0;
      for (const Temptations::Gain& gain : each.gains) {
        if (gain.mean > most) most = rounds_.claims()[gain.claim].bet.lower_bound(goal, most);
        if (most > greatest.first) greatest = {most, gain.claim};
      }
      total = with_gain(total, each.players, most, terms_.by_regret);
    }
    return {total, greatest.second};
  }

  [[nodiscard]] bool is_refuted(const Findings& found) const {
    const auto is_ready = [&](const Claim& claim) {
      return is_exact() || claim.trials >= fewest(claim, found);
    };
    return terms_.epsilon && total_gain(temptations(), terms_.by_regret) > *terms_.epsilon &&
           std::all_of(rounds_.claims().begin(), rounds_.claims().end(), is_ready) &&
           lower_bound().first > *terms_.epsilon;
  }

  /// The bound to sample towards. An audit with no target in reach settles for one that is within
  /// the noise of the gains.
  [[nodiscard]] double aim(const std::vector<Temptations>& all) const {
    if (terms_.best_bound) return total_gain(all, false) + gap_;
    if (terms_.epsilon && (!terms_.is_requested || verifies() || shown().first <= *terms_.epsilon))
      return *terms_.epsilon;
    double total = 0;
    for (const Temptations& each : all) {
      Temptations::Gain top{-1, -infinity, 0};
      for (const Temptations::Gain& gain : each.gains) top = gain.mean > top.mean ? gain : top;
      const double noise = std::max(std::sqrt(top.variance), terms_.unit);
      total = with_gain(total, each.players, each.best().mean + noise, terms_.by_regret);
    }
    return total;
  }

  /// Some deviation lacks its first few samples.
  [[nodiscard]] bool is_early() const {
    return !is_exact() &&
           std::any_of(rounds_.claims().begin(), rounds_.claims().end(),
                       [&](const Claim& claim) { return claim.trials < first_samples(); });
  }

  /// Writes `check`, or else reads one.
  static void record(std::optional<LossCheck>& check, Tape& tape, const Findings& found) {
    tape.new_row();
    if (!tape.echo(check.has_value())) return;
    if (tape.reads()) {
      Candidacy candidacy = tape.echo(Candidacy{});
      const CheckTerms terms = tape.echo(CheckTerms{});
      const Random random = tape.echo(Random{0});
      check.emplace(std::move(candidacy), terms, found, random, tape.echo(Assumption{}));
    } else {
      tape(check->candidacy_, check->terms_, check->random_, check->made_under_);
    }
    tape(check->gap_, check->next_look_);
    check->rounds_.record(tape, found.space);
  }

 private:
  [[nodiscard]] bool is_exact() const { return rounds_.assumption() == Assumption::exact; }
  [[nodiscard]] double first_samples() const {
    return rounds_.assumption() == Assumption::no_rare_jump ? CheckTuning::fewest_samples : 1;
  }
  [[nodiscard]] bool verifies() const { return terms_.kind == Check::Kind::verification; }

  /// An audit relies on the roles. A verification tries every player, unless they are a crowd.
  [[nodiscard]] std::vector<std::vector<Index>> groups_of(const ProfileSpace& space) const {
    constexpr Index most_verified_players = 32;
    const bool is_crowded =
        candidate().is_pure() ? space.players() > most_verified_players : is_crowd(space);
    std::vector<std::vector<Index>> groups;
    for (Index i = 0; verifies() && !is_crowded && i < space.players(); ++i) groups.push_back({i});
    if (groups.empty()) groups = space.twins(candidate().likeliest());
    return groups;
  }

  /// Players who have no move leave the groups.
  std::vector<Move> moves_of(const ProfileSpace& space) {
    const Profile& x = candidate().likeliest();
    std::vector<Move> moves;
    std::erase_if(groups_, [&](const std::vector<Index>& twins) {
      const Index i = twins[0];
      const std::size_t before = moves.size();
      const bool mixes = candidate().mixes(i);
      for (Index a = 0; space.actions(i).is_finite() && a < space.actions(i).size(); ++a) {
        if (mixes || (a != x.index(i) &&
                      (!candidate().is_pure() || space.is_feasible(space.deviate(x, i, a)))))
          moves.push_back({i, a});
      }
      std::copy_if(candidacy_.tried.begin(), candidacy_.tried.end(), std::back_inserter(moves),
                   [&](const Move& move) { return move.player == i; });
      return moves.size() == before;
    });
    return moves;
  }

  /// A stated noise, even 0, says nothing about a profile that is drawn.
  [[nodiscard]] Rounds rounds_of(const Findings& found) const {
    const bool exact = made_under_ == Assumption::exact;
    if (is_drawn(found.space, candidate(), exact))
      return {Drawn{found.space, candidate(), moves_, candidacy_.guess, random_.stream(1)},
              std::ssize(moves_), found.stated.range ? Assumption::range : Assumption::no_rare_jump,
              terms_.unit, random_.stream(0)};
    const bool shares_base = candidate().is_pure() && !found.stated.known_variances;
    return {summed(found.space, candidate(), moves_, groups_, exact),
            std::ssize(moves_),
            made_under_,
            terms_.unit,
            random_.stream(0),
            shares_base ? candidate().likeliest() : Profile{}};
  }

  [[nodiscard]] std::string obstacle(const Findings& found) const {
    if (verifies() && found.stated.noise && found.assumption() == Assumption::no_rare_jump)
      return "repeated calls differ by more than the stated noise allows";
    const bool needs_all = verifies() || !candidate().is_pure() || found.stated.range;
    for (const Claim& claim : rounds_.claims()) {
      if (claim.censored && !found.stated.range && !found.stated.skip_failing_seeds)
        return text(
            "the profile ", *claim.censored,
            found.log.at(*claim.censored).infeasible_at ? " is infeasible" : " fails",
            " on some seeds and works on others, so those seeds may hide bad outcomes; mend "
            "the simulator, state the values' range, or set skip_failing_seeds "
            "(--skip-failing-seeds)");
      if (!claim.missing) continue;
      const bool fails = found.log.at(*claim.missing).only_fails();
      if (claim.is_left_out() ? needs_all && fails && claim.trials >= fewest(claim, found)
                              : !found.stated.skip_failing_seeds)
        return text("the profile ", *claim.missing, fails ? " keeps failing" : " is infeasible",
                    ", and this check needs it; have the simulator return payoffs there");
    }
    return "";
  }

  [[nodiscard]] double bound() const {
    const std::vector<double> each = bounds();
    double total = 0;
    for (std::size_t g = 0; g < each.size(); ++g)
      total = with_gain(total, static_cast<double>(groups_[g].size()), each[g], terms_.by_regret);
    return total;
  }

  /// Splits the aim among the players, and is true if any claim is then open.
  bool allow(const std::vector<Temptations>& all, const Findings& found) {
    allowances_ = allowances(all, aim(all), terms_.by_regret);
    open_.assign(moves_.size(), false);
    for (Index k = 0, g = 0; k < std::ssize(moves_); ++k) {
      g += moves_[k].player == groups_[g][0] ? 0 : 1;
      const Claim& claim = rounds_.claims()[k];
      open_[k] = claim.trials < fewest(claim, found) ||
                 (!is_exact() && !claim.is_left_out() && claim.bet.wealth(allowances_[g]) < goal());
    }
    return std::find(open_.begin(), open_.end(), true) != open_.end();
  }

  /// For the best bound, ε is how close a new check would come with the calls that are left.
  [[nodiscard]] bool is_tempted(const std::vector<Temptations>& all, double calls_left) const {
    if (rounds_.queue.asked < next_look_ || is_early()) return false;
    double epsilon = terms_.epsilon.value_or(0);
    if (terms_.best_bound && calls_left < round_calls_ * (is_exact() ? 1 : 2 * first_samples()))
      return false;
    if (terms_.best_bound && !is_exact())
      epsilon = gap_ * std::sqrt(static_cast<double>(rounds_.queue.asked) / calls_left);
    const double share = is_exact() ? 1 : CheckTuning::tempting;
    return total_gain(all, terms_.by_regret) > share * epsilon && shown().first > share * epsilon &&
           (!terms_.owes_bound || bound() < infinity);
  }

  Candidacy candidacy_;
  CheckTerms terms_;
  Random random_;
  Assumption made_under_;
  std::vector<std::vector<Index>> groups_;
  std::vector<Move> moves_;
  Rounds rounds_;
  double round_calls_ = 1;
  std::vector<bool> is_free_;
  /// For the best bound: how far above the gains the aim lies.
  double gap_ = max_utility;
  Index next_look_ = 0;
  // These are the last review's.
  std::vector<double> allowances_;
  std::vector<bool> open_;
  std::string obstacle_;
};

}  // namespace arise::detail
