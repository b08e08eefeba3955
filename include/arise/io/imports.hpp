#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/call_row.hpp>
#include <arise/io/history.hpp>
#include <arise/io/rounded.hpp>

namespace arise::io {

/// What the user says of a table that overlaps the journal.
struct ImportOptions {
  /// The rows that nothing identifies are new calls, even where they equal earlier ones.
  bool append = false;
  /// The table corrects earlier rows.
  bool replace = false;
  /// With `replace`: the imports, counted from 1, whose place it takes. If this is empty, a row
  /// with a seed corrects its namesake, and rows without replace the one import that they overlap.
  std::set<int> replaced{};
  /// The values are costs, as are all the study's from now on.
  bool minimise = false;
  /// By which later messages know the table.
  std::string name{};
};

/// What became of the rows of an import.
struct Imported {
  int added = 0;
  /// Of those added, how many do not count: they lie outside the game, or repeat a profile on a
  /// seed.
  int outside = 0;
  int repeats = 0;
  /// They are the results of pending queries.
  int told = 0;
  /// These three were left out.
  int already_there = 0;
  int withdrawn_before = 0;
  int without_result = 0;
  /// The earlier calls that the table has replaced, and which are now withdrawn.
  std::set<int> replaced{};
};

}  // namespace arise::io

namespace arise::detail {

/// Turns a table's rows into a journal's lines. A result that came in twice would pass for two
/// samples, and a dropped one would bias the rest, so it throws where it cannot tell which a row
/// is.
class Importer {
 public:
  Importer(const io::History& history, const std::vector<io::CallRow>& rows,
           const io::ImportOptions& options)
      : history_{history}, space_{history.game().space} {
    for (int id = 0; id < history.next_id(); ++id) {
      io::History::Matched call = history.call(id);
      calls_.push_back(item(std::move(call.row), call.query));
    }
    for (const io::CallRow& row : rows) {
      if (row.reply && row.status != Status::withdrawn) {
        rows_.push_back(io::at_place(text("line ", row.line), [&] { return matched(row); }));
      } else {
        ++counts.without_result;
      }
    }
    for (const int number : options.replaced) replace_import(number);
    identify_by_id();
    identify_by_seed(options.replace);
    if (options.replace && options.replaced.empty()) replace_overlapped();
    if (!options.append) refuse_overlaps();
    write(options.name);
  }

  io::Imported counts;
  std::vector<io::Json> lines;

 private:
  using Status = io::CallRow::Status;

  /// A row of the table, or a call of the journal.
  struct Item {
    io::CallRow row;
    std::optional<Profile> x;
    /// Its listed actions, and the coordinates of the others.
    std::string listed;
    std::vector<double> point;
    /// It has been identified with one of the other kind.
    bool is_paired = false;

    [[nodiscard]] bool has_result() const { return row.reply && row.reply->outcome; }
    [[nodiscard]] bool is_withdrawn() const { return row.status == Status::withdrawn; }
    [[nodiscard]] std::string seeded() const { return text(listed, " on ", *row.seed); }
    [[nodiscard]] std::vector<double> numbers() const {
      std::vector<double> all = point;
      for (Index i = 0; has_result() && i < row.reply->outcome->utilities.size(); ++i)
        all.push_back(row.reply->outcome->utilities[i]);
      return all;
    }
  };

  [[nodiscard]] Item item(io::CallRow row, const std::optional<Query>& query) const {
    Item out{std::move(row), query ? std::optional{query->profile} : std::nullopt, {}, {}};
    for (Index i = 0; i < space_.players(); ++i) {
      const io::Json& action = out.row.actions[i];
      if (action.is_string() || (query && space_.actions(i).is_finite())) {
        out.listed +=
            (query ? std::to_string(query->profile.index(i)) : io::one_line(action)) + ' ';
      } else {
        for (const io::Json& coordinate : action) out.point.push_back(io::to_number(coordinate));
      }
    }
    return out;
  }

  [[nodiscard]] Item matched(const io::CallRow& row) const {
    if (row.reply->outcome) row.reply->outcome->validate(space_.players());
    const std::optional<Profile> x = find_profile(space_, row.actions);
    require(x || row.status == Status::outside, "the game has no profile ",
            io::one_line(row.actions).substr(0, 200),
            "; give its actions to at least nine decimals, add them to the game, or set its status "
            "to \"outside\"");
    return item(row, x ? std::optional{Query{0, *x}} : std::nullopt);
  }

  /// Whether the row says nothing of the reply that the call does not.
  static bool agrees(const Item& row, const Item& call) {
    if (!call.row.reply || call.row.reply->status != row.row.reply->status) return false;
    if (!row.has_result()) return true;
    const Outcome& given = *row.row.reply->outcome;
    const Outcome& known = *call.row.reply->outcome;
    bool is_same = slight_rounding.equates(row.numbers(), call.numbers());
    for (Index i = 0; i < given.variances.size(); ++i)
      is_same =
          is_same && slight_rounding.equates(given.variances[i], known.variance(i).value_or(-1));
    for (const auto& [name, value] : given.measures)
      is_same = is_same && known.measures.contains(name) &&
                slight_rounding.equates(value, known.measures.at(name));
    return is_same;
  }

  [[nodiscard]] bool counts_still(const Item& call) const {
    return !call.is_withdrawn() && !counts.replaced.contains(*call.row.id);
  }

  void replace_import(int number) {
    const auto& imports = history_.imports();
    require(number >= 1 && number <= std::ssize(imports), "there is no import ", number,
            " to replace; the journal has ", imports.size(), ", counted from 1");
    const io::History::Import& import = imports[number - 1];
    const std::size_t before = counts.replaced.size();
    for (int id = import.first; id < import.end; ++id) {
      if (!calls_[id].is_withdrawn()) counts.replaced.insert(id);
    }
    const int successor = history_.entry(import.first).replaced_by;
    require(counts.replaced.size() > before, "import ", number, " has no call left to replace",
            successor > 0 ? text("; import ", successor, " has taken its place") : "");
    replaced_.insert(number);
  }

  void pair(Item& row, Item& call) {
    row.is_paired = call.is_paired = true;
    ++(call.is_withdrawn() ? counts.withdrawn_before : counts.already_there);
  }

  /// An export of this very journal is known by its ids, every one of which must then agree.
  void identify_by_id() {
    std::vector<std::pair<Item*, Item*>> pairs;
    for (Item& row : rows_) {
      if (!row.row.id || row.row.seed) continue;
      if (*row.row.id < 0 || *row.row.id >= history_.next_id()) return;
      Item& call = calls_[*row.row.id];
      if (call.listed != row.listed || !agrees(row, call)) return;
      if (!counts.replaced.contains(*row.row.id)) pairs.emplace_back(&row, &call);
    }
    for (const auto& [row, call] : pairs) pair(*row, *call);
  }

  void identify_by_seed(bool corrects) {
    RoundedIndex index{slight_rounding};
    for (std::size_t id = 0; id < calls_.size(); ++id) {
      if (calls_[id].row.seed && !counts.replaced.contains(static_cast<int>(id)))
        index.insert(calls_[id].seeded(), calls_[id].point, id);
    }
    // Hands `act` each row that is still new, with the call on its profile and seed that `fits`.
    const auto each_namesake = [&](const auto& fits, const auto& act) {
      for (Item& row : rows_) {
        if (!row.row.seed || row.is_paired) continue;
        const auto accepts = [&](std::size_t id) { return fits(row, calls_[id]); };
        if (const auto id = index.find(row.seeded(), row.point, false, accepts))
          act(row, calls_[*id]);
      }
    };
    // A profile may fail several times on a seed, but has only one result there.
    const auto is_copy = [](const Item& row, const Item& call) {
      return agrees(row, call) && (row.has_result() || !call.is_paired);
    };
    const auto leave_out = [&](Item& row, Item& call) { pair(row, call); };
    each_namesake(
        [&](const Item& row, const Item& call) { return counts_still(call) && is_copy(row, call); },
        leave_out);
    std::set<const Item*> corrections;
    each_namesake(
        [&](const Item&, const Item& call) {
          return counts_still(call) && call.has_result() && !call.is_paired;
        },
        [&](Item& row, Item& call) {
          require(corrects, "line ", row.row.line, " has the profile and seed of call ",
                  *call.row.id, ", but says ",
                  io::one_line(io::to_json(*row.row.reply)).substr(0, 200), " where that has ",
                  io::one_line(io::to_json(*call.row.reply)).substr(0, 200),
                  ". If the table corrects the journal, add --replace; if the calls were separate, "
                  "leave out the seeds");
          counts.replaced.insert(*call.row.id);
          corrections.insert(&row);
        });
    each_namesake(
        [&](const Item& row, const Item& call) {
          return call.is_withdrawn() && !corrections.contains(&row) && is_copy(row, call);
        },
        leave_out);
    each_namesake(
        [&](const Item&, const Item& call) {
          return counts_still(call) && !call.row.reply && !call.is_paired;
        },
        [&](Item& row, Item& call) {
          row.is_paired = call.is_paired = true;
          ++counts.told;
          lines.push_back({{"tell", *call.row.id}});
          lines.back().update(io::to_json(*row.row.reply));
        });
  }

  /// The new rows that these calls seem to be, each call for at most one. Different seeds tell two
  /// calls apart, and a missing one does not.
  [[nodiscard]] std::set<std::size_t> rows_like(
      const std::vector<int>& ids, const std::set<std::size_t>& apart_from = {}) const {
    RoundedIndex index{coarse_rounding};
    for (const int id : ids) {
      const Item& call = calls_[id];
      index.insert(call.row.seed ? call.seeded() : call.listed + "unseeded", call.numbers(), id);
      if (call.row.seed) index.insert(call.listed + "seeded", call.numbers(), id);
    }
    std::set<std::size_t> found;
    std::set<std::size_t> taken;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const Item& row = rows_[k];
      if (row.is_paired || apart_from.contains(k)) continue;
      for (const std::string& key :
           {row.listed + "unseeded", row.row.seed ? row.seeded() : row.listed + "seeded"}) {
        const auto is_new = [&](std::size_t id) { return taken.insert(id).second; };
        if (!found.contains(k) && index.find(key, row.numbers(), true, is_new)) found.insert(k);
      }
    }
    return found;
  }

  /// Such as "import 2 ("b.csv", 25 calls) has 24 of its rows, all but line 8".
  [[nodiscard]] std::string overlap_in_words(int number, std::size_t calls,
                                             const std::set<std::size_t>& found) const {
    constexpr std::size_t most_named = 3;
    std::vector<int> others;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      if (!rows_[k].is_paired && !found.contains(k)) others.push_back(rows_[k].row.line);
    }
    const std::string name = number > 0 ? history_.imports()[number - 1].name : "";
    std::string words = text(number > 0 ? text("import ", number) : "the solver's own work", " (",
                             name.empty() ? "" : io::excerpt(name) + ", ", calls, " calls) has ",
                             found.size(), " of its rows");
    if (others.size() > most_named)
      return text(words, ", such as line ", rows_[*found.begin()].row.line);
    for (const int line : others)
      words += text(line == others[0] ? ", all but line " : " and line ", line);
    return words;
  }

  /// The calls that count and have not been identified, by their import, or 0 for the solver's own.
  [[nodiscard]] std::map<int, std::vector<int>> other_calls() const {
    std::map<int, std::vector<int>> by_import;
    for (const Item& call : calls_) {
      if (call.row.reply && !call.is_paired && counts_still(call))
        by_import[history_.entry(*call.row.id).import].push_back(*call.row.id);
    }
    return by_import;
  }

  /// With no import named, a table without seeds replaces the only one that it overlaps, if it has
  /// at least half of that.
  void replace_overlapped() {
    const auto lacks_seed = [](const Item& row) { return !row.is_paired && !row.row.seed; };
    if (std::none_of(rows_.begin(), rows_.end(), lacks_seed)) return;
    std::vector<int> overlapped;
    for (const auto& [number, ids] : other_calls()) {
      const std::size_t shared = rows_like(ids).size();
      if (shared > 0 && number > 0) overlapped.push_back(2 * shared >= ids.size() ? number : 0);
    }
    require(overlapped.size() == 1 && overlapped[0] > 0,
            "it is not clear which import the table corrects; say --replace N, with its number "
            "from arise status");
    replace_import(overlapped[0]);
  }

  /// Once the replaced imports have accounted for their rows, a few more equal ones are chance.
  void refuse_overlaps() const {
    const std::set<std::size_t> corrected =
        rows_like({counts.replaced.begin(), counts.replaced.end()});
    std::vector<int> withdrawn;
    for (const Item& call : calls_) {
      if (call.is_withdrawn() && !call.is_paired &&
          replaced_.contains(history_.entry(*call.row.id).import))
        withdrawn.push_back(*call.row.id);
    }
    if (const std::set<std::size_t> again = rows_like(withdrawn, corrected); !again.empty())
      throw InvalidInput{text(
          "line ", rows_[*again.begin()].row.line,
          " equals a call that was withdrawn; delete the row, or add --append to count it again")};
    std::string list;
    bool has_import = false;
    for (const auto& [number, ids] : other_calls()) {
      const std::set<std::size_t> found = rows_like(ids, corrected);
      const bool is_large = 2 * found.size() >= (number > 0 ? ids.size() : rows_.size());
      if (found.empty() || (!replaced_.empty() && !is_large)) continue;
      list += (list.empty() ? "" : "; ") + overlap_in_words(number, ids.size(), found);
      has_import = has_import || number > 0;
    }
    require(list.empty(), "the table may repeat calls that the journal has: ", list,
            ". Add --append if those rows are new calls",
            has_import
                ? ", or --replace with the numbers of all the imports whose place the table takes"
                : ", and otherwise delete them or give them their seeds");
  }

  void write(const std::string& name) {
    RoundedIndex results{slight_rounding};
    std::vector<const Item*> known;
    const auto note = [&](const Item& each) {
      results.insert(each.seeded(), each.point, known.size());
      known.push_back(&each);
    };
    for (const Item& call : calls_) {
      if (call.row.seed && call.has_result() && counts_still(call)) note(call);
    }
    for (const Item& row : rows_) {
      if (row.is_paired) continue;
      if (row.row.seed && row.has_result()) {
        const auto first =
            results.find(row.seeded(), row.point, false, [](std::size_t) { return true; });
        if (first && agrees(row, *known[*first])) {
          ++counts.already_there;
          continue;
        }
        counts.repeats += first ? 1 : 0;
        note(row);
      }
      io::Json& line = lines.emplace_back(io::Json{{"import", history_.next_id() + counts.added}});
      if (counts.added++ == 0) line["first"] = name;
      if (row.row.seed) line["seed"] = *row.row.seed;
      line["actions"] = row.x ? io::to_json(space_, *row.x)["actions"] : row.row.actions;
      // A continuous action keeps its digits, by which it is known if it comes again.
      for (Index i = 0; i < space_.players(); ++i) {
        if (!space_.actions(i).is_finite()) line["actions"][i] = row.row.actions[i];
      }
      line.update(io::to_json(*row.row.reply));
      counts.outside += row.x ? 0 : 1;
    }
    for (const int id : counts.replaced)
      lines.push_back(
          {{"withdraw", id},
           {"replaced_by", counts.added > 0 && replaced_.contains(history_.entry(id).import)
                               ? history_.imports().size() + 1
                               : 0}});
  }

  const io::History& history_;
  const ProfileSpace& space_;
  /// By id.
  std::vector<Item> calls_;
  std::vector<Item> rows_;
  /// The imports whose place the table takes.
  std::set<int> replaced_;
};

}  // namespace arise::detail
