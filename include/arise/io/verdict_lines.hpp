#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <arise/engine/standing.hpp>
#include <arise/io/game_file.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/io/settings.hpp>

// A verdict as a journal has it.
namespace arise::detail {

/// The value of an enum, from the first to `last`, that has this name.
template <class Enum>
Enum named(const io::Json& word, Enum last) {
  int value = static_cast<int>(last);
  while (value >= 0 && name(static_cast<Enum>(value)) != io::to_text(word)) --value;
  io::require_kind(value >= 0, word, "a word that this release knows");
  return static_cast<Enum>(value);
}

inline io::Json verdict_line(const ProfileSpace& space, const KeptVerdict& verdict) {
  using io::Json;
  Json line{{"terms", io::to_json(verdict.terms)},
            {"rests_on", verdict.evidence},
            {"stop", name(verdict.stop)},
            {"loss_bound", verdict.bound(Criterion::loss)},
            {"regret_bound", verdict.bound(Criterion::regret)}};
  line["terms"].erase("budget");
  line.update(io::to_json(space, verdict.x.likeliest()));
  for (const Eigen::VectorXd& each : verdict.x.strategies())
    line["strategies"].push_back(io::to_json(each));
  line["check"] = io::to_json(space, verdict.check);
  Json gains = Json::array();
  for (const Verdict::Gain& gain : verdict.gains) {
    const Move& move = gain.move;
    gains.push_back(
        Json::array({move.player,
                     move.action != Profile::no_index ? Json(move.action) : io::to_json(move.point),
                     gain.mean, gain.standard_error, gain.samples, gain.is_pooled}));
  }
  line["details"] = {{"ruling", name(verdict.ruling)}, {"concludes", verdict.concludes},
                     {"follows", verdict.follows},     {"fresh_from", verdict.fresh_from},
                     {"gain_bounds", verdict.bounds},  {"gains", std::move(gains)}};
  return line;
}

inline Check read_check(const ProfileSpace& space, const Profile& x, const io::Json& value) {
  using io::member;
  const auto number_or = [](const io::Json& number, double absent) {
    return number.is_null() ? absent : io::to_number(number);
  };
  const io::Json& loss = member(value, "raw_loss");
  io::require_kind(loss.is_array() && loss.size() == 2, loss, "two numbers");
  Check check{.kind = named(member(value, "kind"), Check::Kind::verification),
              .delta = io::to_number(member(value, "delta")),
              .assumption = named(member(value, "assumption"), Assumption::no_rare_jump),
              .covers = io::to_text(member(value, "covers")),
              .fewest_calls = io::to_integer(member(value, "fewest_calls")),
              .raw_loss = {number_or(loss[0], -infinity), number_or(loss[1], infinity)},
              .obstacle = io::to_text(member(value, "obstacle")),
              .requested = member(value, "requested") == true};
  if (!member(value, "rarest").is_null()) check.rarest = io::to_number(value["rarest"]);
  for (const io::Json& id : member(value, "outliers"))
    check.outliers.push_back(static_cast<int>(io::to_integer(id)));
  if (const io::Json& witness = member(value, "witness"); !witness.is_null()) {
    const Index i = io::to_integer(member(witness, "player"));
    io::require_kind(i >= 0 && i < space.players(), witness, "a deviation");
    check.witness = {i,
                     space.actions(i).is_finite()
                         ? space.deviate(x, i, io::to_integer(member(witness, "index")))
                         : space.deviate_to(x, i, io::to_vector(member(witness, "action"))),
                     io::to_number(member(witness, "gain"))};
  }
  return check;
}

inline Verdict::Gain read_gain(const ProfileSpace& space, const io::Json& gain) {
  io::require_kind(gain.is_array() && gain.size() == 6 && gain[0] >= 0 && gain[0] < space.players(),
                   gain, "a deviation's gain");
  Move move{io::to_integer(gain[0])};
  if (gain[1].is_array()) move.point = io::to_vector(gain[1]);
  if (!gain[1].is_array()) move.action = io::to_integer(gain[1]);
  return {move, io::to_number(gain[2]), gain[3].is_null() ? infinity : io::to_number(gain[3]),
          io::to_integer(gain[4]), gain[5] == true};
}

/// `settings` are the journal's at that line.
inline KeptVerdict read_verdict(const ProfileSpace& space, const io::Json& line,
                                const io::Json& settings) {
  using io::member;
  KeptVerdict verdict;
  verdict.x = io::read_answer(space, line);
  verdict.check = read_check(space, verdict.x.likeliest(), member(line, "check"));
  verdict.terms = io::read_options(member(line, "terms"));
  verdict.study =
      statements_of(verdict.check.requested ? io::read_options(settings) : verdict.terms);
  verdict.stop = named(member(line, "stop"), Stop::target_reached_on_sample);
  for (const io::Json& id : member(line, "rests_on"))
    verdict.evidence.push_back(static_cast<int>(io::to_integer(id)));
  const io::Json& details = member(line, "details");
  verdict.ruling = named(member(details, "ruling"), Ruling::blocked);
  verdict.concludes = member(details, "concludes") == true;
  verdict.fresh_from =
      static_cast<int>(io::to_integer(details.value("fresh_from", io::Json(verdict.fresh_from))));
  for (const io::Json& place : member(details, "follows"))
    verdict.follows.push_back(static_cast<std::size_t>(io::to_integer(place)));
  for (const io::Json& bound : member(details, "gain_bounds"))
    verdict.bounds.push_back(io::to_number(bound));
  io::require_kind(verdict.bounds.empty() || std::ssize(verdict.bounds) == space.players(), details,
                   "a bound for each player");
  for (const io::Json& gain : member(details, "gains"))
    verdict.gains.push_back(read_gain(space, gain));
  return verdict;
}

}  // namespace arise::detail
