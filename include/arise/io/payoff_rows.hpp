#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/io/calls_table.hpp>
#include <arise/study/payoff_table.hpp>

namespace arise::detail {

inline io::GameDescription game_of_roles(const std::vector<ProfileSpace::Role>& roles) {
  io::GameDescription game{ProfileSpace::of_roles(roles)};
  for (const ProfileSpace::Role& role : roles) {
    for (Index k = 1; k <= role.count; ++k)
      game.names.push_back(role.count > 1 ? text(role.name, ' ', k) : role.name);
  }
  return game;
}

inline io::GameDescription duel_of(const std::vector<std::string>& strategies) {
  return game_of_roles({{"player", ActionSet::named(strategies), 2}});
}

}  // namespace arise::detail

// Results that come as a table of payoffs, and what they are as a game and as calls.
namespace arise::io {

struct PayoffRows {
  struct Row {
    Profile profile;
    Outcome outcome;
    /// How many calls gave this. None did if the table only implies it.
    double calls = 1;
    int line = 0;
  };

  GameDescription game;
  std::vector<Row> rows{};
  /// Its columns are headed "cost".
  bool has_costs = false;
  /// That of one call at most, if the rows are samples of a known range.
  double most_variance = 0;
  std::vector<std::string> ignored_columns{};
};

/// The profile by its actions' names, such as "2 × rock, 1 × paper".
inline std::string counts_in_words(const ProfileSpace& space, const Profile& x) {
  std::string words;
  for (const std::vector<Index>& twins : space.twins(x))
    words += detail::text(words.empty() ? "" : ", ", twins.size(), " × ",
                          excerpt(space.actions(twins[0]).name(x.index(twins[0]))));
  return words;
}

/// Throws if some profile has no row.
inline PayoffTable to_table(const PayoffRows& given) {
  const ProfileSpace& space = given.game.space;
  PayoffTable table{space};
  for (PayoffRows::Row row : given.rows) {
    // A short run of wins is no certainty: allow for one more call of the greatest variance.
    if (given.most_variance > 0 && row.calls > 0)
      row.outcome.variances.setConstant(space.players(), given.most_variance / row.calls);
    table.add(row.profile, row.outcome, std::max(row.calls, 1.0));
  }
  if (const std::optional<Profile> gap = table.gap()) {
    throw InvalidInput{
        detail::text("it has no result for ", counts_in_words(space, *gap), ", and lacks ",
                     space.distinct_size() - static_cast<double>(table.cells().size()),
                     " of the game's ", space.distinct_size(),
                     " profiles in all. Add them, or import the table to a journal, whose "
                     "model fills the gaps")};
  }
  return table;
}

inline constexpr double max_imported_calls = 1e6;

/// As calls of `game`, whose roles must have as many players as the table's, and in its order.
inline std::vector<CallRow> to_calls(const PayoffRows& given, const GameDescription& game) {
  const ProfileSpace& own = given.game.space;
  const ProfileSpace& space = game.space;
  detail::require(own.players() == space.players(), "it is a table of ", own.players(),
                  " players, and the game has ", space.players());
  std::vector<detail::ActionSpellings> spellings;
  for (Index i = 0; i < space.players(); ++i) {
    detail::require(space.first_of_role(i) == own.first_of_role(i), "its players ",
                    own.first_of_role(i), " and ", i,
                    " are interchangeable, or not, unlike the game's; give the game's players the "
                    "table's roles, in its order");
    detail::require(space.role(i) == own.role(i) || space.role(i).empty() ||
                        std::none_of(given.game.names.begin(), given.game.names.end(),
                                     [&](const std::string& name) {
                                       return name.starts_with(space.role(i) + ' ');
                                     }),
                    "the role ", excerpt(space.role(i)),
                    " comes at another place in the game than in the table");
    spellings.emplace_back(space.actions(i));
  }
  double total = 0;
  for (const PayoffRows::Row& row : given.rows) total += row.calls;
  detail::require<TooLarge>(total <= max_imported_calls, "it stands for ", total,
                            " calls; an import takes at most ", max_imported_calls);
  std::vector<CallRow> calls;
  for (const PayoffRows::Row& row : given.rows) {
    Json actions = Json::array();
    for (Index i = 0; i < space.players(); ++i) {
      const std::string& name = own.actions(i).name(row.profile.index(i));
      const Json number = Json::parse(name, nullptr, /*allow_exceptions=*/false);
      detail::require(space.actions(i).is_named() || number.is_number(), "line ", row.line, ": ",
                      excerpt(name), " is a name, and the game's actions are numbers");
      actions.push_back(space.actions(i).is_named() ? Json(spellings[i].find(name).value_or(name))
                                                    : Json::array({number}));
    }
    calls.insert(calls.end(), static_cast<std::size_t>(row.calls),
                 {.actions = actions,
                  .reply = Reply::of(row.outcome),
                  .line = row.line,
                  .has_costs = given.has_costs});
  }
  // All the wins and then all the losses would pass for a trend.
  std::vector<CallRow> shuffled;
  shuffled.reserve(calls.size());
  for (const Index k : Random{0}.permutation(std::ssize(calls)))
    shuffled.push_back(std::move(calls[k]));
  return shuffled;
}

}  // namespace arise::io
