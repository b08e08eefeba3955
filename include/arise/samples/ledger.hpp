#pragma once

#include <map>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/types.hpp>
#include <arise/samples/query.hpp>
#include <arise/space/profile.hpp>

namespace arise::detail {

/// Gives queries their ids, and knows which are pending.
class Ledger {
 public:
  [[nodiscard]] int asked() const { return asked_; }
  [[nodiscard]] int told() const { return asked_ - static_cast<int>(pending_.size()); }

  [[nodiscard]] bool is_idle() const { return pending_.empty(); }

  Query open(Profile x, Seed seed) {
    const int id = asked_++;
    return pending_[id] = Query{id, std::move(x), seed};
  }

  [[nodiscard]] const Query& find(Index id) const {
    require(id >= 0 && id < asked_, "there is no query ", id, "; ", asked_,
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

  [[nodiscard]] std::vector<Profile> pending_profiles() const {
    std::vector<Profile> profiles;
    for (const auto& [id, query] : pending_) profiles.push_back(query.profile);
    return profiles;
  }

 private:
  std::map<int, Query> pending_;
  int asked_ = 0;
};

}  // namespace arise::detail
