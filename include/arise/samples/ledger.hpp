#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/run/query.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// Gives queries their ids, and knows which are pending.
class Ledger {
 public:
  /// Calls that no longer count have ids, and are not among those asked.
  [[nodiscard]] int next_id() const { return next_id_; }
  [[nodiscard]] int asked() const { return asked_; }
  [[nodiscard]] int told() const { return asked_ - static_cast<int>(pending_.size()); }

  [[nodiscard]] bool is_idle() const { return pending_.empty(); }

  Query open(const Query& query) {
    ++asked_;
    skip_to(query.id + 1);
    return pending_[query.id] = query;
  }

  void skip_to(int id) { next_id_ = std::max(next_id_, id); }

  [[nodiscard]] const Query& find(Index id) const {
    require(id >= 0 && id < next_id_, "there is no query ", id, "; ", next_id_,
            " have been asked, with ids from 0");
    const auto found = pending_.find(static_cast<int>(id));
    require(found != pending_.end(), "query ", id, " has been told already; each is told once");
    return found->second;
  }

  Query close(int id) { return std::move(pending_.extract(id).mapped()); }

  [[nodiscard]] std::vector<Query> pending() const {
    std::vector<Query> queries;
    for (const auto& [id, query] : pending_) queries.push_back(query);
    return queries;
  }

 private:
  std::map<int, Query> pending_;
  int asked_ = 0;
  int next_id_ = 0;
};

}  // namespace arise::detail
