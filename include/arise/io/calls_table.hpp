#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/io/call_row.hpp>
#include <arise/io/calls_header.hpp>
#include <arise/io/csv.hpp>
#include <arise/io/csv_numbers.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/reading.hpp>

namespace arise::io {

struct CallsTable {
  std::vector<CallRow> rows;
  /// Their headings, or "column 3" for one with values and no heading.
  std::vector<std::string> ignored_columns;
};

}  // namespace arise::io

namespace arise::detail {

/// In the order of `CallRow::Status`.
inline constexpr std::array<std::string_view, 6> status_words{"done",      "failed",  "pending",
                                                              "withdrawn", "outside", "infeasible"};

/// An export without the column "infeasible" may be from a release that marked such calls by this
/// error alone.
inline bool has_old_infeasible_mark(const Reply& reply) {
  return reply.error == "the profile is infeasible";
}

inline std::vector<std::string> call_cells(const ProfileSpace& space, const io::CallRow& call,
                                           bool variances, const std::set<std::string>& measures,
                                           bool costs, bool infeasible) {
  std::vector<std::string> cells{
      call.id ? std::to_string(*call.id) : "",
      std::string{status_words.at(static_cast<std::size_t>(call.status))},
      call.seed ? std::to_string(*call.seed) : ""};
  io::require_kind(call.actions.is_array() && std::ssize(call.actions) == space.players(),
                   call.actions, "one action for each player");
  for (Index i = 0; i < space.players(); ++i) {
    if (space.actions(i).is_named()) {
      cells.push_back(io::csv_text(io::to_text(call.actions[i])));
      continue;
    }
    const Eigen::VectorXd action = io::to_vector(call.actions[i]);
    io::require_kind(action.size() == space.actions(i).dimension(), call.actions[i],
                     "as many coordinates as the player has");
    for (const double value : action) cells.push_back(io::csv_number(value));
  }
  const std::size_t error_at =
      cells.size() + space.players() * (variances ? 2 : 1) + measures.size();
  if (call.reply && call.reply->outcome) {
    const Outcome& outcome = *call.reply->outcome;
    outcome.validate_sizes(space.players());
    for (const double value : outcome.utilities) cells.push_back(io::csv_number(value));
    for (const double value : outcome.variances) cells.push_back(io::csv_number(value));
    cells.resize(error_at - measures.size());
    for (const std::string& name : measures)
      cells.push_back(outcome.measures.contains(name) ? io::csv_number(outcome.measures.at(name))
                                                      : "");
  }
  cells.resize(error_at);
  if (costs) cells.emplace_back(call.has_costs ? "minimise" : "");
  if (infeasible) cells.emplace_back(call.reply && call.reply->is_infeasible() ? "yes" : "");
  cells.push_back(call.reply && call.reply->has_failed() ? io::csv_text(call.reply->error) : "");
  return cells;
}

/// The game's own spelling of one player's named actions.
class ActionSpellings {
 public:
  explicit ActionSpellings(const ActionSet& set) {
    for (Index k = 0; set.is_named() && k < set.size(); ++k) {
      exact_.insert(set.name(k));
      loose_[folded(set.name(k))].insert(set.name(k));
    }
  }

  [[nodiscard]] std::optional<std::string> find(const std::string& name) const {
    if (exact_.contains(name)) return name;
    const auto entry = loose_.find(folded(name));
    if (entry == loose_.end() || entry->second.size() > 1) return std::nullopt;
    return *entry->second.begin();
  }

 private:
  std::set<std::string> exact_;
  std::map<std::string, std::set<std::string>> loose_;
};

class CallsReader {
 public:
  CallsReader(std::string_view table, const io::GameDescription& game)
      : table_{table}, header_{table, game}, numbers_{header_.separator} {
    for (Index i = 0; i < game.space.players(); ++i) spellings_.emplace_back(game.space.actions(i));
  }

  io::CallsTable read() {
    std::vector<bool> filled(header_.columns.size());
    std::size_t narrowest = io::max_row_cells;
    each_row([&] {
      narrowest = std::min(narrowest, row_.cells.size());
      for (at_ = 0; at_ < std::min(row_.cells.size(), filled.size()); ++at_) {
        filled[at_] = filled[at_] || !cell().empty();
        if (column().is_numeric()) numbers_.note(cell(), row_.line);
      }
    });
    io::CallsTable out;
    each_row([&] {
      require_width(
          std::max(header_.columns.back().is_needed() ? narrowest : 0, header_.row.cells.size()));
      refuse_totals();
      out.rows.push_back(read_call());
    });
    for (at_ = 0; at_ < filled.size(); ++at_) {
      if (column().kind == Kind::ignored && (filled[at_] || !column().heading.empty()))
        out.ignored_columns.push_back(column().heading.empty() ? text("column ", at_ + 1)
                                                               : column().heading);
    }
    return out;
  }

 private:
  using Kind = CallColumn::Kind;
  using Status = io::CallRow::Status;

  /// The cells of a row that make its reply, and where the first empty one of each kind is.
  struct Answer {
    std::vector<double> utilities;
    std::vector<double> variances;
    std::map<Kind, std::size_t> gaps;
    std::optional<std::string> error;
    bool is_infeasible = false;
  };

  /// Puts the current line, column and value in front of any complaint of `work`.
  template <class Work>
  void each_row(const Work& work) {
    io::CsvReader reader{table_, header_.separator};
    while (reader.next().value().line < header_.row.line) continue;
    reader.be_strict();
    while (std::optional<io::CsvRow> next = reader.next()) {
      row_ = std::move(*next);
      try {
        work();
      } catch (const InvalidInput& error) {
        const bool named = at_ < header_.columns.size() && !column().heading.empty();
        throw InvalidInput{text("line ", row_.line, ", column ",
                                named ? io::excerpt(header_.row.cells[at_]) : text(at_ + 1), ": ",
                                cell().empty() ? "the empty cell" : io::excerpt(cell()), ' ',
                                error.what())};
      }
    }
  }

  [[nodiscard]] const CallColumn& column() const { return header_.columns[at_]; }
  [[nodiscard]] std::string_view cell() const {
    return at_ < row_.cells.size() ? row_.cells[at_] : std::string_view{};
  }
  [[nodiscard]] bool is_blank() const { return folded(cell()).empty(); }
  [[nodiscard]] bool says_no() const {
    return is_among(folded(io::from_csv_text(cell())),
                    {"", "0", "false", "no", "none", "null", "na", "n/a", "nan", "-"});
  }

  /// Even a spare cell that is empty may mean that a decimal comma has shifted the others. It is
  /// harmless only if every row has one, after a column that would not be empty.
  void require_width(std::size_t most) {
    for (at_ = header_.columns.size(); at_ < row_.cells.size(); ++at_) {
      require(is_blank() && (at_ < most || header_.separator != ','),
              "is past the last heading, so the row has too many cells; quote any cell that holds "
              "a separator, such as a decimal comma, or give the column a heading");
    }
  }

  void refuse_totals() {
    bool whole = true;
    for (const std::size_t at : header_.order) {
      at_ = at;
      whole = whole && !(column().is_action() && is_blank());
    }
    for (at_ = 0; is_blank();) ++at_;
    if (!is_among(heading_key(cell()),
                  {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"}))
      return;
    const bool named =
        column().kind == Kind::name && spellings_[column().player].find(std::string{cell()});
    require(whole && (named || column().kind == Kind::ignored),
            "starts a totals row, which is not a call; delete the row");
  }

  /// An exponent is refused, since a spreadsheet drops digits when it shows one.
  template <class Whole>
  [[nodiscard]] std::optional<Whole> read_whole() const {
    using Limits = std::numeric_limits<Whole>;
    const std::optional<double> value = numbers_.read(cell());
    if (!value) return std::nullopt;
    require(*value == std::trunc(*value) && *value >= Limits::min() && *value <= Limits::max() &&
                cell().find_first_of("eE") == std::string_view::npos,
            "is not a whole number from ", Limits::min(), " to ", Limits::max(),
            " with all its digits; write one, or leave the cell empty");
    return static_cast<Whole>(*value);
  }

  [[nodiscard]] Status read_status() const {
    if (is_blank()) return Status::done;
    const auto* word = std::find(status_words.begin(), status_words.end(), folded(cell()));
    require(word != status_words.end(),
            "is not a status; write done, failed, infeasible, pending, withdrawn or outside, or "
            "nothing");
    return static_cast<Status>(word - status_words.begin());
  }

  void read_action(io::Json& action) const {
    require(!is_blank(), "is not an action; fill it in, or delete the row");
    if (column().kind == Kind::name) {
      const std::string name = io::from_csv_text(cell());
      action = spellings_[column().player].find(name).value_or(name);
    } else {
      const double value = numbers_.read(cell()).value_or(infinity);
      require(std::isfinite(value), "is not an action; write a finite number");
      action.push_back(value);
    }
  }

  io::CallRow read_call() {
    io::CallRow call{.line = row_.line, .has_costs = header_.cost_columns > 0};
    Answer answer;
    for (const std::size_t at : header_.order) {
      at_ = at;
      const Kind kind = column().kind;
      // Other tables may number their rows too.
      if (kind == Kind::id && is_export_) call.id = read_whole<int>();
      if (kind == Kind::status) call.status = read_status();
      if (kind == Kind::infeasible) answer.is_infeasible = !says_no();
      if (kind == Kind::direction && folded(cell()).starts_with("min")) call.has_costs = true;
      if (kind == Kind::seed) call.seed = read_whole<Seed>();
      if (column().is_action()) read_action(call.actions[column().player]);
      if (kind == Kind::error && !is_blank()) answer.error = io::from_csv_text(cell());
      if (kind != Kind::utility && kind != Kind::variance) continue;
      if (const std::optional<double> value = numbers_.read(cell())) {
        (kind == Kind::utility ? answer.utilities : answer.variances).push_back(*value);
      } else {
        answer.gaps.emplace(kind, at);
      }
    }
    call.reply = read_reply(answer, call.status);
    if (call.reply && call.status != Status::withdrawn && call.status != Status::outside)
      call.status = io::CallRow::status_of(*call.reply);
    return call;
  }

  std::optional<Reply> read_reply(const Answer& answer, Status status) {
    if (answer.is_infeasible || status == Status::infeasible) {
      at_ = header_.order.back();
      require(answer.utilities.empty(),
              "is in an infeasible row that has utilities; clear one or the other");
      return Reply::infeasible();
    }
    Outcome outcome{answer.utilities};
    const bool finite = outcome.utilities.allFinite();
    if (answer.gaps.contains(Kind::utility) && finite) {
      if (answer.error) {
        const Reply failure = Reply::failure(*answer.error);
        const bool may_be_old = is_export_ && !header_.has(Kind::infeasible);
        return may_be_old && has_old_infeasible_mark(failure) ? Reply::infeasible() : failure;
      }
      at_ = answer.gaps.at(Kind::utility);
      require(answer.utilities.empty() && status != Status::done && status != Status::failed,
              "is not a utility; fill it in, give the call an error text, or delete the row");
      return std::nullopt;
    }
    if (!finite || status == Status::failed)
      return Reply::failure(answer.error.value_or(finite ? "the table marks it as failed"
                                                         : "a utility is not finite"));
    at_ = header_.order.back();
    require(!answer.error || says_no(),
            "marks a failure in a row that has utilities; clear one or the other, or rename the "
            "column");
    if (answer.gaps.contains(Kind::variance)) at_ = answer.gaps.at(Kind::variance);
    require(answer.variances.empty() || !answer.gaps.contains(Kind::variance),
            "is not a variance; give one for every player or for none");
    outcome.variances =
        Eigen::Map<const Eigen::VectorXd>(answer.variances.data(), std::ssize(answer.variances));

    for (at_ = 0; at_ < std::min(row_.cells.size(), header_.columns.size()); ++at_) {
      if (column().kind != Kind::measure) continue;
      const double value = numbers_.read(cell()).value_or(infinity);
      if (std::isfinite(value)) outcome.measures[column().heading] = value;
    }
    return Reply::of(std::move(outcome));
  }

  std::string_view table_;
  CallsHeader header_;
  bool is_export_ = header_.has(Kind::id) && header_.has(Kind::status) && header_.has(Kind::seed);
  io::CsvNumbers numbers_;
  std::vector<ActionSpellings> spellings_;
  /// The current row, and the current column in it.
  io::CsvRow row_;
  std::size_t at_ = 0;
};

}  // namespace arise::detail

namespace arise::io {

/// Each action must have its player's form: a name, or as many coordinates as theirs have. A
/// measure that is not finite is left empty.
inline std::string write_calls(const GameDescription& game, const std::vector<CallRow>& calls) {
  using Kind = detail::CallColumn::Kind;
  bool variances = false;
  bool costs = false;
  bool infeasible = false;
  std::set<std::string> measures;
  for (const CallRow& call : calls) {
    costs = costs || call.has_costs;
    infeasible = infeasible || (call.reply && (call.reply->is_infeasible() ||
                                               detail::has_old_infeasible_mark(*call.reply)));
    if (!call.reply || !call.reply->outcome) continue;
    variances = variances || call.reply->outcome->variances.size() > 0;
    for (const auto& measure : call.reply->outcome->measures) measures.insert(measure.first);
  }
  std::vector<std::string> headings;
  for (const detail::CallColumn& column : detail::call_columns(game)) {
    if (column.kind == Kind::direction) {
      for (const std::string& name : measures) headings.push_back("measure " + name);
    }
    if ((variances || column.kind != Kind::variance) && (costs || column.kind != Kind::direction) &&
        (infeasible || column.kind != Kind::infeasible))
      headings.push_back(csv_text(column.heading));
  }
  std::string out = csv_line(headings);
  for (const CallRow& call : calls)
    out += csv_line(detail::call_cells(game.space, call, variances, measures, costs, infeasible));
  return out;
}

/// Reads what `write_calls` writes, or UTF-8 with just the actions and utilities as a spreadsheet
/// saves them. All or nothing. It does not check that the actions are in the game.
inline CallsTable read_calls(std::string_view text, const GameDescription& game) {
  detail::require<TooLarge>(text.size() <= max_file_bytes, "the table is over the limit of ",
                            max_file_bytes, " bytes; split it");
  return detail::CallsReader{text, game}.read();
}

}  // namespace arise::io
