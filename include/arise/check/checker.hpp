#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <arise/check/loss_check.hpp>
#include <arise/check/table_check.hpp>

namespace arise::detail {

/// The checks of a run: the one under way, the candidates that were left, and what is left of δ.
struct Checker {
  /// That of the check under way, which is of one of these two kinds.
  std::optional<Brief> brief{};
  std::optional<LossCheck> check{};
  std::optional<Rounds> table{};
  /// The loss that each candidate showed when the search left it, and the length of the run then.
  std::map<Profile, std::pair<double, int>> left{};
  /// How many checks have had a share of δ, and the share that is left.
  int spent = 0;
  double unspent = 1;
  /// The samples have put every profile's loss above the target.
  bool is_out_of_reach = false;

  /// Check k has 1 / (m + k + 1) of what is left of δ. With m a half for each equilibrium that is
  /// sought, a lone search's first check has two thirds.
  [[nodiscard]] double next_share(int equilibria) const {
    return unspent / (equilibria / 2.0 + spent + 1);
  }

  [[nodiscard]] Rounds& rounds() { return check ? check->rounds : *table; }

  void open(Brief given, const Findings& found) {
    brief = std::move(given);
    if (brief->x.likeliest().empty()) table.emplace(table_rounds(*brief, found.space));
    if (!table) check.emplace(*brief, found);
  }

  /// Ends the check under way, if any. An exact one cannot be wrong, and so spends none of δ.
  void close() {
    if (brief && rounds().queue.asked > 0 && !rounds().is_exact()) {
      ++spent;
      unspent -= brief->terms.share;
    }
    brief.reset();
    check.reset();
    table.reset();
  }

  /// Ends the check that rests on this call, which no longer counts. Whoever withdrew it may have
  /// seen its value, so that check's other samples are biased, and its share of δ stays spent.
  void withdraw(const Query& query) {
    left.clear();
    if (table || (check && check->rounds.has(query))) close();
    is_out_of_reach = false;
  }

  void record(Tape& tape, const Findings& found) {
    tape(left, spent, unspent, is_out_of_reach);
    tape.new_row();
    tape(brief);
    if (brief && tape.reads()) open(*brief, found);
    if (check) tape(*check);
    if (brief) rounds().record(tape, found.space);
  }
};

}  // namespace arise::detail
