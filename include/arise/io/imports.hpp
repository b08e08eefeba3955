#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/call_row.hpp>
#include <arise/io/history.hpp>

namespace arise::io {

/// What became of the rows of an import.
struct Imported {
  int added = 0;
  /// Of those added, how many do not count: they lie outside the game, or repeat a profile on a
  /// seed.
  int outside = 0;
  int repeats = 0;
  /// These two were left out.
  int already_there = 0;
  int without_result = 0;
};

}  // namespace arise::io

namespace arise::detail {

/// Turns a table's rows into a journal's lines. A result that comes in twice would pass for two
/// samples, so it leaves out what the journal has.
class Importer {
 public:
  Importer(const io::History& history, const std::vector<io::CallRow>& rows) : history_{history} {
    std::vector<std::vector<std::string>> earlier_tables;
    for (int id = 0; id < history.next_id(); ++id) {
      const io::History::Matched call = history.call(id);
      contents_.push_back(call.row.reply ? content(call.row, call.query) : "");
      if (call.row.seed) seeded_.insert({*call.row.seed, contents_.back()});
      if (call.row.status == io::CallRow::Status::done)
        results_.insert({call.query->profile, call.query->seed});
      if (call.row.seed) continue;
      const auto starts_table = [](const io::Json& line) { return line.contains("first"); };
      if (earlier_tables.empty() || history.with_line(history.entry(id).asked, starts_table))
        earlier_tables.emplace_back();
      earlier_tables.back().push_back(contents_.back());
    }
    std::vector<Row> table;
    for (const io::CallRow& row : rows) {
      if (row.reply && row.status != io::CallRow::Status::withdrawn) {
        table.push_back(io::at_place(text("line ", row.line), [&] { return matched(row); }));
      } else {
        ++counts.without_result;
      }
    }
    mark_earlier_tables(table, earlier_tables);
    mark_edited_table(table, earlier_tables);
    for (const Row& row : table) add(row);
  }

  io::Imported counts;
  std::vector<io::Json> lines;

 private:
  struct Row {
    const io::CallRow* given;
    std::optional<Query> query;
    std::string content;
    bool is_known;
  };

  /// To the digits that a spreadsheet keeps.
  static std::string content(const io::CallRow& row, const std::optional<Query>& query) {
    std::ostringstream out;
    out.precision(8);
    query ? out << query->profile : out << io::one_line(row.actions);
    for (const double value :
         row.reply->outcome ? row.reply->outcome->utilities : Eigen::VectorXd{})
      out << ' ' << value;
    return out.str();
  }

  [[nodiscard]] Row matched(const io::CallRow& row) const {
    const ProfileSpace& space = history_.game().space;
    if (row.reply->outcome) row.reply->outcome->validate(space.players());
    const std::optional<Profile> x = find_profile(space, row.actions);
    require(x || row.status == io::CallRow::Status::outside, "the game has no profile ",
            io::one_line(row.actions).substr(0, 200),
            "; add its actions to the game, give them with all their digits, or set its status to "
            "\"outside\"");
    Row out{&row, x ? std::optional{Query{0, *x, row.seed.value_or(0)}} : std::nullopt, "", false};
    out.content = content(row, out.query);
    out.is_known = row.id && *row.id >= 0 && *row.id < std::ssize(contents_) && !row.seed &&
                   contents_[*row.id] == out.content;
    return out;
  }

  /// Without seeds, equal rows may well be separate calls. So only whole tables are recognised:
  /// each earlier one that comes again, in any order, at the top of what is left of this one.
  static void mark_earlier_tables(std::vector<Row>& table,
                                  std::vector<std::vector<std::string>> earlier) {
    std::vector<Row*> unseeded;
    for (Row& row : table) {
      if (!row.given->seed) unseeded.push_back(&row);
    }
    auto next = unseeded.begin();
    for (std::vector<std::string>& known : earlier) {
      if (std::ssize(known) > unseeded.end() - next) continue;
      std::vector<std::string> top(known.size());
      std::transform(next, next + std::ssize(known), top.begin(),
                     [](const Row* row) { return row->content; });
      std::sort(top.begin(), top.end());
      std::sort(known.begin(), known.end());
      for (std::size_t k = 0; top == known && k < known.size(); ++k) (*next++)->is_known = true;
    }
  }

  /// A table most of whose rows are different from each other, and yet there already, is an earlier
  /// one with a few corrections.
  static void mark_edited_table(std::vector<Row>& table,
                                const std::vector<std::vector<std::string>>& earlier) {
    std::multiset<std::string> known;
    for (const std::vector<std::string>& each : earlier) known.insert(each.begin(), each.end());
    std::vector<Row*> matches;
    std::set<std::string> different;
    for (Row& row : table) {
      if (row.given->seed || !known.extract(row.content)) continue;
      matches.push_back(&row);
      different.insert(row.content);
    }
    for (Row* row : matches) row->is_known = row->is_known || 2 * different.size() > table.size();
  }

  void add(const Row& row) {
    const io::CallRow& given = *row.given;
    if (row.is_known || (given.seed && !seeded_.insert({*given.seed, row.content}).second)) {
      ++counts.already_there;
      return;
    }
    io::Json line{{"import", history_.next_id() + counts.added++}};
    if (given.seed) line["seed"] = *given.seed;
    if (!given.seed && !std::exchange(has_unseeded_, true)) line["first"] = true;
    line["actions"] = row.query ? io::to_json(history_.game().space, row.query->profile)["actions"]
                                : given.actions;
    line.update(io::to_json(*given.reply));
    lines.push_back(std::move(line));
    counts.outside += row.query ? 0 : 1;
    if (row.query && given.seed && given.reply->outcome &&
        !results_.insert({row.query->profile, *given.seed}).second)
      ++counts.repeats;
  }

  const io::History& history_;
  /// Of each call in the journal.
  std::vector<std::string> contents_;
  std::set<std::pair<Seed, std::string>> seeded_;
  std::set<std::pair<Profile, Seed>> results_;
  bool has_unseeded_ = false;
};

}  // namespace arise::detail
