#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/io/csv.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/reading.hpp>

/// The columns of a table of calls, and how to find them in a file.
namespace arise::detail {

inline constexpr std::string_view heading_spaces = " \t\r\n_-:.()";

/// A heading's words in lower case, with one space between them.
inline std::string heading_key(std::string_view heading) {
  std::string key;
  for (const char c : folded(heading)) {
    if (heading_spaces.find(c) == std::string_view::npos) {
      key += c;
    } else if (!key.empty() && !key.ends_with(' ')) {
      key += ' ';
    }
  }
  return key.erase(key.find_last_not_of(' ') + 1);
}

/// The name in "measure <name>" or "<name> measure". After one plain space it is kept to the byte.
inline std::optional<std::string> measure_name(std::string heading) {
  constexpr std::string_view word = "measure ";
  if (heading.starts_with(word)) return heading.substr(word.size());
  const auto trim = [&] {
    heading.erase(heading.find_last_not_of(" \t\r\n_-:.") + 1);
    return heading.erase(0, heading.find_first_not_of(" \t\r\n_-:."));
  };
  const std::string key = heading_key(trim());
  if (!key.starts_with(word) && !key.ends_with(" measure")) return std::nullopt;
  const std::size_t size = word.size() - 1;
  const std::size_t at = key.starts_with(word) ? 0 : heading.size() - size;
  if (folded(heading.substr(at, size)) != "measure") return std::nullopt;
  heading.erase(at, size);
  return trim();
}

/// Names for the players that no spelling confuses with each other or with a measure.
inline std::vector<std::string> player_labels(const io::GameDescription& game) {
  std::vector<std::string> labels = game.names;
  labels.resize(game.space.players());
  std::map<std::string, int> uses;
  for (const std::string& name : labels) ++uses[heading_key(name)];
  std::set<std::string> keys;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::string key = heading_key(labels[i]);
    if (key.empty() || uses[key] > 1 || (key + ' ').starts_with("measure "))
      labels[i] = text("player ", i, labels[i].empty() ? "" : " (" + labels[i] + ")");
    if (!keys.insert(heading_key(labels[i])).second) return player_labels({game.space});
  }
  return labels;
}

struct CallColumn {
  enum class Kind : char {
    id,
    status,
    seed,
    name,
    coordinate,
    utility,
    variance,
    measure,
    direction,
    infeasible,
    error,
    ignored
  };
  Kind kind = Kind::ignored;
  /// For a measure, its name alone.
  std::string heading{};
  Index player = 0;
  std::vector<std::string> aliases{};
  /// Those of the aliases that call the values costs.
  std::set<std::string> cost_keys{};

  [[nodiscard]] bool is_action() const { return kind == Kind::name || kind == Kind::coordinate; }
  [[nodiscard]] bool is_needed() const { return is_action() || kind == Kind::utility; }
  [[nodiscard]] bool is_numeric() const {
    return kind != Kind::status && kind != Kind::name && kind != Kind::error &&
           kind != Kind::infeasible && kind != Kind::direction && kind != Kind::ignored;
  }
};

/// All but the measures, in the order in which they are written.
inline std::vector<CallColumn> call_columns(const io::GameDescription& game) {
  using Kind = CallColumn::Kind;
  std::vector<CallColumn> columns{{Kind::id, "id"}, {Kind::status, "status"}, {Kind::seed, "seed"}};
  const std::vector<std::string> labels = player_labels(game);
  const auto add = [&](Kind kind, Index i, const std::string& number,
                       const std::vector<std::string>& words) {
    CallColumn column{kind, text(labels[i], ' ', words[0], number), i};
    for (const std::string& word : words) {
      for (const std::string& alias :
           {text(labels[i], ' ', word, number), text(word, ' ', labels[i], number),
            text(word, number, ' ', labels[i])}) {
        column.aliases.push_back(alias);
        if (word == "cost") column.cost_keys.insert(heading_key(alias));
      }
    }
    if (column.is_action()) column.aliases.push_back(labels[i] + number);
    columns.push_back(std::move(column));
  };
  for (Index i = 0; i < game.space.players(); ++i) {
    const ActionSet& set = game.space.actions(i);
    for (Index c = 1; c <= set.dimension(); ++c)
      add(set.is_named() ? Kind::name : Kind::coordinate, i,
          set.dimension() > 1 ? text(' ', c) : "", {"action"});
  }
  for (Index i = 0; i < game.space.players(); ++i)
    add(Kind::utility, i, "", {"utility", "payoff", "cost"});
  for (Index i = 0; i < game.space.players(); ++i) add(Kind::variance, i, "", {"variance"});
  columns.push_back({Kind::direction, "study direction"});
  columns.push_back({Kind::infeasible, "infeasible"});
  columns.push_back({Kind::error, "error"});
  return columns;
}

/// The first row of a file that holds the needed columns.
class CallsHeader {
 public:
  static constexpr int max_title_rows = 1000;

  CallsHeader(std::string_view table, const io::GameDescription& game)
      : known_{call_columns(game)} {
    for (std::size_t k = 0; k < known_.size(); ++k) {
      for (const std::string& alias : known_[k].aliases) {
        const auto entry = keys_.emplace(heading_key(alias), k).first;
        if (entry->second != k) entry->second = known_.size();  // it could be either
      }
    }
    for (std::size_t k = 0; k < known_.size(); ++k) keys_[heading_key(known_[k].heading)] = k;
    find_in(table);
    std::map<std::size_t, std::size_t> seen;
    std::map<std::string, std::size_t> measures;
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      const std::string heading = io::from_csv_text(row.cells[at]);
      std::size_t first = at;
      if (const std::size_t k = lookup(heading); k < known_.size()) {
        first = seen.emplace(k, at).first->second;
        columns.push_back(known_[k]);
        cost_columns += static_cast<Index>(known_[k].cost_keys.count(heading_key(heading)));
      } else if (const std::optional<std::string> name = measure_name(heading)) {
        first = measures.emplace(*name, at).first->second;
        columns.push_back({CallColumn::Kind::measure, *name});
      } else {
        columns.push_back({CallColumn::Kind::ignored, folded(heading).empty() ? "" : heading});
      }
      require(first == at, "line ", row.line, ": the columns ", io::excerpt(row.cells[first]),
              " and ", io::excerpt(heading), " mean the same; delete or rename one");
    }
    for (const auto& entry : seen) order.push_back(entry.second);
    require_all_variances(seen);
    require(cost_columns == 0 || cost_columns == game.space.players(), "line ", row.line,
            ": some players have costs and others utilities; change the signs of one kind, and "
            "head them all alike");
    while (columns.back().kind == CallColumn::Kind::ignored && columns.back().heading.empty())
      columns.pop_back();
  }

  char separator = ',';
  io::CsvRow row;
  /// One a cell, up to the last that has a heading.
  std::vector<CallColumn> columns;
  /// Where those of `call_columns` are, in its order.
  std::vector<std::size_t> order;
  Index cost_columns = 0;

  [[nodiscard]] bool has(CallColumn::Kind kind) const {
    return std::any_of(columns.begin(), columns.end(),
                       [&](const CallColumn& each) { return each.kind == kind; });
  }

 private:
  [[nodiscard]] std::size_t lookup(std::string_view heading) const {
    const auto entry = keys_.find(heading_key(heading));
    return entry == keys_.end() ? known_.size() : entry->second;
  }

  void require_all_variances(const std::map<std::size_t, std::size_t>& seen) const {
    bool any = false;
    std::vector<std::string> missing;
    for (std::size_t k = 0; k < known_.size(); ++k) {
      if (known_[k].kind != CallColumn::Kind::variance) continue;
      any = any || seen.contains(k);
      if (!seen.contains(k)) missing.push_back(known_[k].heading);
    }
    require(!any || missing.empty(), "line ", row.line, ": the header lacks ",
            io::one_line(missing), "; give a variance for every player or for none");
  }

  /// The needed columns that `cells` lack.
  [[nodiscard]] std::vector<std::string> lacking(const std::vector<std::string>& cells) const {
    std::set<std::size_t> held;
    for (const std::string& cell : cells) held.insert(lookup(io::from_csv_text(cell)));
    std::vector<std::string> out;
    for (std::size_t k = 0; k < known_.size(); ++k)
      if (known_[k].is_needed() && !held.contains(k)) out.push_back(known_[k].heading);
    return out;
  }

  /// Trying each separator also makes a "sep=;" line a mere title.
  void find_in(std::string_view table) {
    const std::vector<std::string> needed = lacking({});
    std::vector<std::string> fewest = needed;
    for (const char each : {',', ';', '\t', '|'}) {
      io::CsvReader reader{table, each};
      for (int k = 0; k <= max_title_rows; ++k) {
        std::optional<io::CsvRow> next = reader.next();
        if (!next) break;
        std::vector<std::string> missing = lacking(next->cells);
        if (missing.size() >= fewest.size()) continue;
        fewest = std::move(missing);
        row = std::move(*next);
        separator = each;
        if (fewest.empty()) return;
      }
    }
    throw InvalidInput{
        text(row.line == 0 ? "there is no header row"
                           : text("line ", row.line, ": the header lacks ", io::one_line(fewest)),
             "; the columns expected are ", io::one_line(needed))};
  }

  std::vector<CallColumn> known_;
  std::map<std::string, std::size_t> keys_;
};

}  // namespace arise::detail
