#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <locale>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/games/outcome.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/reading.hpp>
#include <arise/space/grid.hpp>

namespace arise {
namespace detail {

/// The tokens of a .nfg file. Commas count as white space. Errors give the line.
class NfgTokens {
 public:
  explicit NfgTokens(std::string_view text)
      : text_{text}, at_{text.starts_with("\xEF\xBB\xBF") ? 3U : 0U} {
    digits_.imbue(std::locale::classic());
  }

  bool at_end() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n\f\v,", at_), text_.size());
    return at_ == text_.size();
  }

  bool next_is(char mark) { return !at_end() && text_[at_] == mark; }

  bool next_is(std::string_view word) { return peek() == word; }

  bool take(char mark) {
    const bool found = next_is(mark);
    at_ += found ? 1 : 0;
    return found;
  }

  void expect(char mark) {
    if (!take(mark)) reject(std::string{'\'', mark, '\''});
  }

  void expect_one_of(std::string_view first, std::string_view second = {}) {
    const std::string_view word = peek();
    if (word.empty() || (word != first && word != second)) reject(std::string{first});
    at_ += word.size();
  }

  std::string quoted() {
    if (!take('"')) reject("text in quotes");
    std::string out;
    for (std::size_t k = at_; k < text_.size(); ++k) {
      if (text_[k] == '"') {
        at_ = k + 1;
        return out;
      }
      const std::string_view pair = text_.substr(k, 2);
      if (pair == R"(\")" || pair == R"(\\)") ++k;
      out += text_[k];
    }
    reject("a quote to close the text");
  }

  std::vector<std::string> quoted_list() {
    std::vector<std::string> list;
    for (expect('{'); !take('}');) {
      list.push_back(quoted());
      require_listable(static_cast<double>(list.size()), 1);
    }
    return list;
  }

  /// An integer, a decimal or a fraction. `meaning()` says what it is for, should it be missing.
  template <std::invocable Meaning>
  double number(const Meaning& meaning) {
    const std::string_view word = peek();
    const std::size_t slash = word.find('/');
    const double value = decimal(word.substr(0, slash)) /
                         (slash == std::string_view::npos ? 1 : decimal(word.substr(slash + 1)));
    if (!(std::abs(value) <= max_utility)) reject(meaning());
    at_ += word.size();
    return value;
  }

  template <std::invocable Meaning>
  Index integer(Index least, Index most, const Meaning& meaning) {
    const double value = decimal(peek());
    if (std::clamp(std::trunc(value), static_cast<double>(least), static_cast<double>(most)) !=
        value) {
      reject(text(meaning(), " (from ", least, " to ", most, ")"));
    }
    at_ += peek().size();
    return static_cast<Index>(value);
  }

  [[noreturn]] void reject(const std::string& expected) {
    const std::string found =
        at_end() ? "the end of the file"
                 : io::excerpt(text_.substr(at_, std::max(peek().size(), std::size_t{1})));
    const auto line = 1 + std::count(text_.begin(), text_.begin() + at_, '\n');
    throw InvalidInput{text("line ", line, ": expected ", expected, " and found ", found)};
  }

 private:
  std::string_view peek() {
    if (at_end()) return {};
    return text_.substr(at_, text_.find_first_of(" \t\r\n\f\v,{}\"", at_) - at_);
  }

  /// NaN if `word` is no number. A stream, as libc++ 19 has no `from_chars` for doubles.
  double decimal(std::string_view word) {
    digits_.clear();
    digits_.str(std::string{word});
    double value = 0;
    return digits_ >> value && digits_.eof() ? value : std::nan("");
  }

  std::string_view text_;
  std::size_t at_;
  std::istringstream digits_;
};

/// Gambit allows empty and repeated labels. An empty one becomes `stem` and its number from 1, and
/// a repeated one gains that number.
inline std::vector<std::string> told_apart(std::vector<std::string> labels,
                                           const std::string& stem = "") {
  std::map<std::string, Index> uses;
  for (const std::string& label : labels) ++uses[label];
  for (std::size_t k = 0; k < labels.size(); ++k) {
    std::string& label = labels[k];
    const bool blank = label.find_first_not_of(" \t\r\n") == std::string::npos;
    if (!blank && uses[label] == 1) continue;
    label = blank ? stem : label.append(" #");
    label += std::to_string(k + 1);
    while (!uses.try_emplace(label, 1).second) label += '\'';
  }
  return labels;
}

/// Each player's strategies, as counts or as labels.
inline ProfileSpace read_strategies(NfgTokens& tokens, std::size_t players) {
  std::vector<ActionSet> sets;
  double profiles = 1;
  for (tokens.expect('{'); sets.size() < players;) {
    std::vector<std::string> labels;
    if (tokens.next_is('{')) {
      labels = told_apart(tokens.quoted_list());
    } else {
      labels.resize(tokens.integer(1, max_actions, [&] {
        return text("player ", sets.size() + 1, "'s number of strategies");
      }));
      for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = std::to_string(k + 1);
    }
    profiles *= static_cast<double>(labels.size());
    require<TooLarge>(profiles * static_cast<double>(players) <= max_enumerated_utilities,
                      "the table is over the limit of ", max_enumerated_utilities, " payoffs");
    sets.push_back(ActionSet::named(std::move(labels)));
  }
  tokens.expect('}');
  return ProfileSpace{std::move(sets)};
}

/// The outcomes' payoffs in one list, after those of outcome 0, which pays nothing.
inline std::vector<double> read_outcomes(NfgTokens& tokens, Index players) {
  std::vector<double> payoffs(players, 0.0);
  for (tokens.expect('{'); !tokens.take('}'); tokens.expect('}')) {
    tokens.expect('{');
    tokens.quoted();
    const Index outcome = std::ssize(payoffs) / players;
    for (Index i = 0; i < players; ++i) {
      payoffs.push_back(
          tokens.number([&] { return text("player ", i + 1, "'s payoff in outcome ", outcome); }));
    }
  }
  return payoffs;
}

}  // namespace detail

namespace io {

/// A game with its whole payoff table, in the form that `games::payoff_table` takes.
struct TableGame {
  GameDescription description;
  Eigen::MatrixXd utilities;
};

/// Whether the first token of `text` is that of a .nfg file.
inline bool is_nfg(std::string_view text) { return detail::NfgTokens{text}.next_is("NFG"); }

/// Gambit's strategic-form format, with a list of payoffs or of outcomes.
inline TableGame read_nfg(std::string_view text) {
  require_utf8(text);
  detail::NfgTokens tokens{text};
  tokens.expect_one_of("NFG");
  tokens.expect_one_of("1");
  tokens.expect_one_of("R", "D");
  tokens.quoted();
  std::vector<std::string> names = detail::told_apart(tokens.quoted_list(), "player ");
  const Grid grid{detail::read_strategies(tokens, names.size())};
  if (tokens.next_is('"')) tokens.quoted();

  const Index players = grid.space().players();
  const std::vector<double> outcomes =
      tokens.next_is('{') ? detail::read_outcomes(tokens, players) : std::vector<double>{};
  Eigen::MatrixXd utilities(grid.size(), players);
  for (Index k = 0; k < grid.size(); ++k) {
    // The file changes the first player's strategy fastest, and a grid the last player's.
    Index position = 0;
    Index rest = k;
    for (const Grid::Axis& axis : grid.axes()) {
      position += rest % axis.actions.size() * axis.stride;
      rest /= axis.actions.size();
    }
    const auto place = [&] { return detail::text(" at profile ", k + 1, " of ", grid.size()); };
    const Index outcome =
        outcomes.empty() ? 0 : tokens.integer(0, std::ssize(outcomes) / players - 1, [&] {
          return "the outcome number" + place();
        });
    for (Index i = 0; i < players; ++i) {
      utilities(position, i) =
          outcomes.empty()
              ? tokens.number([&] { return detail::text("player ", i + 1, "'s payoff", place()); })
              : outcomes[outcome * players + i];
    }
  }
  if (!tokens.at_end())
    tokens.reject(detail::text("the end of the file after ", grid.size(), " profiles"));
  return {{grid.space(), std::move(names)}, std::move(utilities)};
}

}  // namespace io
}  // namespace arise
