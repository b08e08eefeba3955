#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <arise/check/loss_check.hpp>
#include <arise/check/table_check.hpp>

namespace arise::detail {

/// The checks of a run: the one under way, what the others found, and what is left of δ.
struct Checker {
  /// That of the check under way, which is of one of these two kinds.
  std::optional<Brief> brief{};
  std::optional<LossCheck> check{};
  std::optional<Rounds> table{};
  /// The one that ended the run.
  std::optional<Verdict> last{};
  /// In a search for several equilibria, those that have passed.
  std::vector<Verdict> passed{};
  /// Of the candidates that the search has left, the one with the least bound.
  std::optional<Verdict> fallback{};
  /// The loss that each of them showed, and the length of the run then.
  std::map<Profile, std::pair<double, int>> left{};
  /// How many checks have had a share of δ.
  int spent = 0;
  /// The samples have put every profile's loss above the target.
  bool is_out_of_reach = false;

  /// Check k has m / ((m + k)(m + k + 1)) of δ, and these sum to 1. With m a half for each
  /// equilibrium that is sought, a lone search's first check has two thirds.
  [[nodiscard]] double next_share(int equilibria) const {
    const double m = equilibria / 2.0;
    return m / ((m + spent) * (m + spent + 1));
  }

  [[nodiscard]] Rounds& rounds() { return check ? check->rounds : *table; }

  void open(Brief given, const Findings& found) {
    brief = std::move(given);
    if (brief->x.likeliest().empty()) table.emplace(table_rounds(*brief, found.space));
    if (!table) check.emplace(*brief, found);
  }

  /// Ends the check under way, if any. An exact one cannot be wrong, and so spends none of δ.
  void close() {
    if (brief && rounds().queue.asked > 0 && !rounds().is_exact()) ++spent;
    brief.reset();
    check.reset();
    table.reset();
  }

  /// Takes back the verdicts of which this is true. False if there are none.
  template <std::predicate<const Verdict&> Lapsed>
  bool take_back(const Lapsed& has_lapsed) {
    if (fallback && has_lapsed(*fallback)) fallback.reset();
    const bool ends_last = last && has_lapsed(*last);
    if (ends_last) last.reset();
    return std::erase_if(passed, has_lapsed) > 0 || ends_last;
  }

  /// Ends whatever rested on this call, which no longer counts. Whoever withdrew it may have seen
  /// its value, so that check's other samples are biased, and its share of δ stays spent.
  void withdraw(const Query& query) {
    left.clear();
    if (table || (check && check->rounds.has(query))) close();
    is_out_of_reach = false;
    take_back([&](const Verdict& each) {
      return each.standing == Standing::blocked ||
             std::count(each.evidence.begin(), each.evidence.end(), query.id) > 0;
    });
  }

  void record(Tape& tape, const Findings& found) {
    tape(left, spent, is_out_of_reach, passed, fallback, last);
    tape.new_row();
    tape(brief);
    if (brief && tape.reads()) open(*brief, found);
    if (check) tape(*check);
    if (brief) rounds().record(tape, found.space);
  }
};

}  // namespace arise::detail
