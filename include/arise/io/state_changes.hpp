#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <arise/core/random.hpp>
#include <arise/io/json.hpp>
#include <arise/io/reading.hpp>
#include <arise/solver/past.hpp>

namespace arise::detail {

/// A solver's state as a journal has it: for each part, what has changed since the last line,
///
///     [previous sum, sum, rows, [row, numbers kept, new numbers...], ...]
///
/// The sums chain the changes, from 0. A part whose chain is broken is dropped, which costs a fit
/// or a new check, and never a result.
class StateChanges {
 public:
  [[nodiscard]] const State& state() const { return state_; }

  /// What turns this state into `latest`.
  [[nodiscard]] io::Json changes_to(const State& latest) const {
    io::Json all = io::Json::object();
    for (const auto& [name, rows] : latest) {
      static const Tape::Rows none;
      const bool is_known = state_.contains(name);
      const Tape::Rows& old = is_known ? state_.at(name) : none;
      if (rows == old) continue;
      io::Json part{is_known ? sums_.at(name) : 0, 0, rows.size()};
      for (std::size_t r = 0; r < rows.size(); ++r) {
        if (r >= old.size() || rows[r] != old[r])
          part.push_back(change(r, r < old.size() ? old[r] : std::vector<double>{}, rows[r]));
      }
      part[1] = sum_of(part);
      all[name] = std::move(part);
    }
    return all;
  }

  void apply(const io::Json& changes) {
    for (const auto& item : changes.items()) {
      if (apply(item.key(), item.value())) continue;
      state_.erase(item.key());
      sums_.erase(item.key());
    }
  }

 private:
  static constexpr std::size_t first_change = 3;

  static io::Json change(std::size_t row, const std::vector<double>& old,
                         const std::vector<double>& latest) {
    auto from = std::mismatch(latest.begin(), latest.end(), old.begin(), old.end()).first;
    io::Json out{row, from - latest.begin()};
    for (; from != latest.end(); ++from) {
      if (!std::isfinite(*from)) {
        out.push_back(*from > 0);  // JSON has no infinity
      } else if (*from == std::trunc(*from) && std::abs(*from) < 0x1p53) {
        out.push_back(static_cast<std::int64_t>(*from));
      } else {
        out.push_back(*from);
      }
    }
    return out;
  }

  static double number(const io::Json& value) {
    if (value.is_boolean()) return value == true ? infinity : -infinity;
    return value.is_number() ? value.get<double>() : 0;
  }

  static std::uint64_t sum_of(const io::Json& part) {
    std::vector<double> numbers{number(part[0]), number(part[2])};
    for (std::size_t k = first_change; k < part.size(); ++k) {
      for (const io::Json& value : part[k]) numbers.push_back(number(value));
      numbers.push_back(static_cast<double>(part[k].size()));
    }
    return 1 + (stream_of(Random{0}, numbers)() >> 24U);
  }

  bool apply(const std::string& name, const io::Json& part) {
    if (!part.is_array() || part.size() < first_change || part[1] != sum_of(part)) return false;
    Tape::Rows& rows = state_[name];
    if (part[0] == 0) rows.clear();
    if (part[0] != 0 && part[0] != sums_[name]) return false;
    sums_[name] = sum_of(part);
    const auto count = [](const io::Json& value) {
      return static_cast<std::size_t>(io::to_integer(value));
    };
    rows.resize(std::min(count(part[2]), rows.size() + part.size()));
    for (std::size_t k = first_change; k < part.size(); ++k) {
      const io::Json& change = part[k];
      if (!change.is_array() || change.size() < 2 || count(change[0]) >= rows.size()) return false;
      std::vector<double>& row = rows[count(change[0])];
      row.resize(std::min(count(change[1]), row.size()));
      for (std::size_t c = 2; c < change.size(); ++c) row.push_back(number(change[c]));
    }
    return true;
  }

  State state_;
  std::map<std::string, std::uint64_t> sums_;
};

}  // namespace arise::detail
