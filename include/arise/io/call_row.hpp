#pragma once

#include <optional>

#include <arise/io/json.hpp>
#include <arise/io/reply.hpp>
#include <arise/run/query.hpp>

namespace arise::io {

/// A call in the user's own terms, which outlast any one game's action numbers.
struct CallRow {
  enum class Status : char { done, failed, pending, withdrawn, outside, infeasible };
  /// That in the journal which it was exported from.
  std::optional<int> id{};
  Status status = Status::done;
  std::optional<Seed> seed{};
  /// One a player: a name, or a list of coordinates.
  Json actions{};
  /// Empty while it is pending.
  std::optional<Reply> reply{};
  /// Where it was read.
  int line = 0;
  /// Its table or its study says that the values are costs.
  bool has_costs = false;

  static Status status_of(const Reply& reply) {
    if (reply.is_infeasible()) return Status::infeasible;
    return reply.outcome ? Status::done : Status::failed;
  }
};

}  // namespace arise::io
