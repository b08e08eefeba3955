#pragma once

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>

#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/run/options.hpp>

namespace arise::io {

/// The options that a journal keeps, for whoever continues it without the program that began it.
inline Json to_json(const Options& options) {
  const Options settled = options.settled();
  Json out{{"budget", options.budget != Options::automatic ? Json(options.budget) : Json()},
           {"initial", options.initial ? Json(*options.initial) : Json()},
           {"epsilon", to_json(options.epsilon)},
           {"seed", options.seed},
           {"noise", to_json(options.noise)},
           {"minimise", options.minimise},
           {"quick_audit", options.audit == Audit::quick},
           {"verify", options.verify.has_value()},
           {"delta", settled.delta},
           {"range", settled.range ? to_json(*settled.range) : Json()},
           {"skip_failing_seeds", options.skip_failing_seeds},
           {"regret", to_json(options.regret)},
           {"equilibria", options.equilibria ? Json(*options.equilibria) : Json()},
           {"rarest", to_json(options.rarest)},
           {"known_variances", options.known_variances},
           {"best_bound", options.best_bound},
           {"rank_by", options.rank_by ? Json(*options.rank_by) : Json()}};
  if (!options.parameters.empty()) out["parameters"] = options.parameters;
  return out;
}

/// The reverse. A setting that is missing or null keeps its default.
inline Options read_options(const Json& settings) {
  const auto read = [&](const char* key, const auto& convert, auto& field) {
    if (settings.contains(key) && !settings[key].is_null()) {
      at_place(key, [&] { field = convert(settings[key]); });
    }
  };
  const auto to_int = [](const Json& value) {
    require_kind(std::abs(to_integer(value)) <= std::numeric_limits<int>::max(), value,
                 "a smaller number");
    return value.get<int>();
  };
  const auto to_seed = [](const Json& value) {
    require_kind(value.is_number_unsigned(), value, "a whole number that is not negative");
    return value.get<std::uint64_t>();
  };
  const auto to_flag = [](const Json& value) {
    require_kind(value.is_boolean(), value, "true or false");
    return value.get<bool>();
  };
  const auto to_range = [](const Json& value) {
    require_kind(value.size() == 2, value, "two numbers");
    return Interval{to_vector(value)[0], to_vector(value)[1]};
  };
  const auto to_parameters = [](const Json& value) {
    Parameters all;
    for (const auto& item : value.items()) all[item.key()] = to_number(item.value());
    return all;
  };
  Options options;
  bool quick = false;
  bool verify = false;
  read("budget", to_int, options.budget);
  read("initial", to_int, options.initial);
  read("epsilon", to_number, options.epsilon);
  read("seed", to_seed, options.seed);
  read("noise", to_number, options.noise);
  read("minimise", to_flag, options.minimise);
  read("quick_audit", to_flag, quick);
  read("verify", to_flag, verify);
  read("delta", to_number, options.delta);
  read("range", to_range, options.range);
  read("skip_failing_seeds", to_flag, options.skip_failing_seeds);
  read("regret", to_number, options.regret);
  read("equilibria", to_int, options.equilibria);
  read("rarest", to_number, options.rarest);
  read("known_variances", to_flag, options.known_variances);
  read("best_bound", to_flag, options.best_bound);
  read("rank_by", to_text, options.rank_by);
  read("parameters", to_parameters, options.parameters);
  if (quick) options.audit = Audit::quick;
  if (verify) options.verify = Verification{};
  return options;
}

}  // namespace arise::io
