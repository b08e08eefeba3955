#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/engine/standing.hpp>
#include <arise/run/call.hpp>
#include <arise/run/options.hpp>
#include <arise/run/query.hpp>
#include <arise/space/tape.hpp>

namespace arise {

/// An earlier run of one game, for `Solver::restore`.
struct Past {
  /// In the order in which they ended, and in the simulator's own units.
  std::vector<Call> ended{};
  std::vector<Query> pending{};
  /// Ids may have gaps, where calls no longer count.
  int next_id = 0;
  std::vector<Query> withdrawn{};
  /// Changes the seeds to come. Imported calls may be those of another run with this run's seed.
  std::uint64_t salt = 0;
  State state{};
  /// Those on this game, oldest first.
  std::vector<detail::KeptVerdict> verdicts{};
  /// The options of the study's search. A requested check may have others.
  Options study{};

  [[nodiscard]] std::set<int> withdrawn_ids() const {
    std::set<int> ids;
    for (const Query& query : withdrawn) ids.insert(query.id);
    return ids;
  }

  void replay(detail::SampleLog& log, const Options& options) const {
    for (const Call& call : ended) log.tell(log.ask(call.query).id, options.as_utilities(call));
    for (const Query& query : pending) log.ask(query);
    log.skip_to(next_id);
  }
};

namespace detail {

/// Raised whenever any `record` function changes, so that no release misreads another's state.
inline constexpr std::uint64_t state_layout = 7;

inline Random stream_of(Random random, const std::vector<double>& numbers) {
  return random.stream(Eigen::Map<const Eigen::VectorXd>(numbers.data(), std::ssize(numbers)));
}

/// Of what the user has said of the simulator's values.
inline Random digest_of_units(const Options& options) {
  return stream_of(Random{state_layout}.stream(options.seed),
                   {options.noise.value_or(-1), options.minimise ? -1.0 : 1.0,
                    static_cast<double>(options.warm_start.size())});
}

/// Of the terms of a check, apart from the size of its target and the number of equilibria.
inline Random digest_of_terms(Random units, const Options& options, Check::Kind kind) {
  const Interval range = options.range.value_or(Interval{});
  return stream_of(units.stream(static_cast<std::uint64_t>(kind)),
                   {options.checks() ? 1.0 : 0.0, options.regret ? 1.0 : 0.0, options.delta,
                    range.lower, range.upper, options.skip_failing_seeds ? 1.0 : 0.0,
                    options.rarest.value_or(-1), options.known_variances ? 1.0 : 0.0});
}

inline std::string part_name(const char* kind, Random digest) {
  return text(kind, ' ', digest() >> 32U);
}

}  // namespace detail
}  // namespace arise
