#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <arise/check/rounds.hpp>
#include <arise/check/terms.hpp>

namespace arise::detail {

/// Shows that every profile's loss is above ε. Each has one claim: that some deviations, which the
/// search has picked, gain more than ε together. If any profile is within ε its claim is false, so
/// each bet need only reach 1 / δ.
class TableCheck {
 public:
  struct Entry {
    Profile x{};
    std::vector<Move> moves{};

    void record(Tape& tape) { tape(x, moves); }
  };

  TableCheck(std::vector<Entry> entries, const CheckTerms& terms, const Findings& found,
             Random random, Assumption made_under)
      : entries_{std::move(entries)},
        terms_{terms},
        random_{random},
        rounds_{sampler(found.space), std::ssize(entries_), made_under, terms.unit, random} {}

  [[nodiscard]] Rounds& rounds() { return rounds_; }
  [[nodiscard]] const Rounds& rounds() const { return rounds_; }

  /// It is dropped once any profile seems to be within ε after all.
  Standing review(const Findings& found) {
    rounds_.read(found);
    if (found.assumption() != rounds_.assumption()) return Standing::dropped;
    open_.clear();
    for (const Claim& claim : rounds_.claims()) {
      const bool is_tried = claim.trials >= std::max(fewest(found), CheckTuning::fewest_samples);
      if (claim.missing || claim.censored || (is_tried && claim.bet.mean() <= *terms_.epsilon))
        return Standing::dropped;
      open_.push_back(claim.trials < fewest(found) ||
                      claim.bet.wealth(*terms_.epsilon, -1) < 1 / (terms_.share * terms_.delta));
    }
    return std::find(open_.begin(), open_.end(), true) != open_.end() ? Standing::open
                                                                      : Standing::passed;
  }

  bool plan(const Findings& found) {
    return rounds_.plan(open_, [&](const Claim& /*claim*/) { return fewest(found); }, found);
  }

  /// Writes `check`, or else reads one.
  static void record(std::optional<TableCheck>& check, Tape& tape, const Findings& found) {
    tape.new_row();
    if (!tape.echo(check.has_value())) return;
    if (tape.reads()) {
      std::vector<Entry> entries = tape.echo(std::vector<Entry>{});
      const CheckTerms terms = tape.echo(CheckTerms{});
      const Random random = tape.echo(Random{0});
      check.emplace(std::move(entries), terms, found, random, tape.echo(Assumption{}));
    } else {
      tape(check->entries_, check->terms_, check->random_);
      tape.echo(check->rounds_.assumption());
    }
    check->rounds_.record(tape, found.space);
  }

 private:
  [[nodiscard]] Sampler sampler(const ProfileSpace& space) const {
    return [space, entries = entries_](Index claim, int /*round*/) {
      const Entry& entry = entries[claim];
      Contrast out{{{entry.x, {}}}};
      for (const Move& move : entry.moves) {
        out.parts[0].weights.emplace_back(move.player, -1);
        out.parts.push_back({move.from(space, entry.x, move.player), {{move.player, 1}}});
      }
      return out;
    };
  }

  [[nodiscard]] double fewest(const Findings& found) const {
    return rounds_.assumption() != Assumption::no_rare_jump
               ? 1
               : terms_.fewest_samples(found.space.size(), found.log.ledger().asked());
  }

  std::vector<Entry> entries_;
  CheckTerms terms_;
  Random random_;
  Rounds rounds_;
  std::vector<bool> open_;
};

}  // namespace arise::detail
