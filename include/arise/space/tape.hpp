#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>
#include <arise/space/roles.hpp>

namespace arise {

class Tape;

template <class T>
concept Recordable = requires(T& value, Tape& tape) { value.record(tape); };

/// Writes an object's state as numbers, or reads it back. One function serves both ways:
///
///     void record(Tape& tape) { tape(leader_, rounds_); }
///
/// A journal stores each row from its first changed number on, so what changes often goes last.
class Tape {
 public:
  using Rows = std::vector<std::vector<double>>;

  /// To write.
  explicit Tape(ProfileSpace space) : space_{std::move(space)}, rows_(1) {}
  /// To read. Zeros follow the end of a row.
  Tape(ProfileSpace space, Rows rows)
      : space_{std::move(space)}, rows_{std::move(rows)}, reads_{true} {}

  [[nodiscard]] bool reads() const { return reads_; }
  [[nodiscard]] Rows rows() && { return std::move(rows_); }

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

  void new_row() {
    ++row_;
    column_ = 0;
    if (!reads_) rows_.emplace_back();
  }

  /// Writes `value` and returns it, or returns what was written.
  template <std::copyable T>
  T echo(T value) {
    pass(value);
    return value;
  }

 private:
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void pass(T& value) {
    using Plain = std::conditional_t<std::is_enum_v<T>, int, T>;
    if (reads_) {
      const bool has_more = row_ < rows_.size() && column_ < rows_[row_].size();
      value = static_cast<T>(static_cast<Plain>(has_more ? rows_[row_][column_++] : 0));
    } else {
      rows_.back().push_back(static_cast<double>(static_cast<Plain>(value)));
    }
  }

  template <Recordable T>
  void pass(T& value) {
    value.record(*this);
  }

  template <class T>
  void pass(std::optional<T>& value) {
    if (echo(value.has_value())) {
      pass(value ? *value : value.emplace());
    } else {
      value.reset();
    }
  }

  template <class First, class Second>
  void pass(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  /// A flag comes before each entry, so that a longer list begins like a shorter one.
  template <class List>
    requires requires(List list) { list.push_back({}); }
  void pass(List& list) {
    if (reads_) list.clear();
    for (std::size_t k = 0; echo(k < list.size()); ++k) {
      if (reads_) list.push_back({});
      pass(list[k]);
    }
  }

  template <class Key, class Value>
  void pass(std::map<Key, Value>& map) {
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    pass(entries);
    if (reads_) map = {entries.begin(), entries.end()};
  }

  template <int Columns>
  void pass(Eigen::Matrix<double, Eigen::Dynamic, Columns>& values) {
    const Index rows = echo(values.rows());
    values.resize(rows, echo(values.cols()));
    for (Index k = 0; k < values.size(); ++k) pass(values(k));
  }

  void pass(Random& random) {
    auto halves = std::bit_cast<std::array<std::uint32_t, 2>>(random);
    (*this)(halves[0], halves[1]);
    random = std::bit_cast<Random>(halves);
  }

  void pass(Profile& x) {
    if (echo(x.empty())) {
      x = {};
      return;
    }
    Random unused{0};
    if (reads_) x = space_.random_profile(unused);
    for (Index i = 0; i < space_.players(); ++i) {
      if (space_.actions(i).is_finite()) {
        const Index action = echo(x.index(i));
        if (reads_) x = space_.deviate(std::move(x), i, action);
      } else {
        const Eigen::VectorXd action = echo(x.action(i));
        if (reads_) x = space_.deviate_to(std::move(x), i, action);
      }
    }
  }

  /// A mixture takes one strategy a role.
  void pass(MixedProfile& x) {
    Strategies strategies = x.strategies();
    strategies.resize(echo(strategies.empty()) ? 0 : space_.players());
    const bool by_role =
        echo(!x.strategies().empty() && detail::is_symmetric(space_, x.likeliest()));
    for (Index i = 0; i < std::ssize(strategies); ++i) {
      if (by_role && space_.first_of_role(i) < i) {
        strategies[i] = strategies[space_.first_of_role(i)];
      } else {
        pass(strategies[i]);
      }
    }
    if (strategies.empty()) {
      x = echo(x.likeliest());
    } else if (reads_) {
      x = {space_, std::move(strategies)};
    }
  }

  ProfileSpace space_;
  Rows rows_;
  bool reads_ = false;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
};

/// What a solver knows besides its calls, in parts. Each part's name depends on the options under
/// which it holds, and a solver that lacks a part works it out from the calls.
using State = std::map<std::string, Tape::Rows>;

}  // namespace arise
