#pragma once

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/types.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// A finite game as tables, each scaled to [0, 1]. A role's first player is its representative.
class NormalForm {
 public:
  /// `utility(i)` gives u_i at each position of `Grid{space}`.
  template <std::invocable<Index> Utility>
  NormalForm(const ProfileSpace& space, const Utility& utility)
      : tables_(space.players()), ranges_(space.players()) {
    for (Index i = 0; i < space.players(); ++i) {
      sizes_.push_back(space.actions(i).size());
      firsts_.push_back(space.first_of_role(i));
      if (firsts_[i] != i) continue;
      representatives_.push_back(i);
      Eigen::ArrayXd& table = tables_[i] = utility(i);
      ranges_[i] = {table.minCoeff(), table.maxCoeff()};
      table -= ranges_[i].lower;
      if (ranges_[i].width() > 0) table /= ranges_[i].width();
    }
  }

  [[nodiscard]] Index players() const { return std::ssize(sizes_); }
  [[nodiscard]] Index size(Index player) const { return sizes_[player]; }
  [[nodiscard]] Index first_of_role(Index player) const { return firsts_[player]; }

  [[nodiscard]] const std::vector<Index>& representatives() const { return representatives_; }
  [[nodiscard]] const Eigen::ArrayXd& table(Index player) const { return tables_[player]; }

  /// A representative `player`'s expected utility for each action of theirs, and of `other`'s if
  /// that is someone else. The later player's action changes fastest.
  [[nodiscard]] Eigen::ArrayXd expected(const Strategies& strategies, Index player,
                                        Index other) const {
    Eigen::ArrayXd values;
    const Eigen::ArrayXd* source = &tables_[player];
    Index outer = 1;
    for (Index i = 0; i < players(); ++i) {
      if (i == player || i == other) {
        outer *= sizes_[i];
        continue;
      }
      const Index inner = source->size() / (outer * sizes_[i]);
      Eigen::ArrayXd averaged = filled_array(outer * inner);
      for (Index k = 0; inner == 1 && k < outer; ++k)
        averaged[k] = dot(strategies[firsts_[i]].data(), &(*source)[k * sizes_[i]], sizes_[i]);
      for (Index a = 0; inner > 1 && a < sizes_[i]; ++a) {
        const double chance = strategies[firsts_[i]][a];
        for (Index k = 0; chance != 0 && k < outer; ++k)
          add_scaled(&averaged[k * inner], chance, &(*source)[(k * sizes_[i] + a) * inner], inner);
      }
      values = std::move(averaged);
      source = &values;
    }
    return *source;
  }

  /// A representative's expected utility for each action, in the game's own units.
  [[nodiscard]] Eigen::VectorXd utilities(const Strategies& strategies, Index player) const {
    return ranges_[player].lower + ranges_[player].width() * expected(strategies, player, player);
  }

  /// A representative's best action, and what it gains.
  [[nodiscard]] std::pair<Index, double> best_response(const Strategies& strategies,
                                                       Index player) const {
    const Eigen::ArrayXd values = expected(strategies, player, player);
    const double* const best = std::max_element(values.data(), values.data() + values.size());
    return {best - values.data(),
            *best - dot(values.data(), strategies[player].data(), values.size())};
  }

  /// The greatest gain of any player, as a share of the range of their utilities.
  [[nodiscard]] double greatest_gain(const Strategies& strategies) const {
    double most = 0;
    for (const Index i : representatives_) {
      const double gain = best_response(strategies, i).second;
      if (!(gain <= most)) most = gain < infinity ? gain : infinity;
    }
    return most;
  }

  /// The game in which each role has only the actions listed for its representative.
  [[nodiscard]] NormalForm restricted(const std::vector<std::vector<Index>>& kept) const {
    NormalForm part;
    part.firsts_ = firsts_;
    part.representatives_ = representatives_;
    part.tables_.resize(players());
    std::vector<Index> positions{0};
    for (Index i = 0; i < players(); ++i) {
      std::vector<Index> longer;
      for (const Index position : positions) {
        for (const Index a : kept[firsts_[i]]) longer.push_back(position * sizes_[i] + a);
      }
      positions = std::move(longer);
      part.sizes_.push_back(std::ssize(kept[firsts_[i]]));
    }
    for (const Index i : representatives_) {
      part.tables_[i].resize(std::ssize(positions));
      for (Index k = 0; k < std::ssize(positions); ++k)
        part.tables_[i][k] = tables_[i][positions[k]];
    }
    return part;
  }

 private:
  NormalForm() = default;

  std::vector<Index> sizes_;
  std::vector<Index> firsts_;
  std::vector<Index> representatives_;
  std::vector<Eigen::ArrayXd> tables_;
  std::vector<Interval> ranges_;
};

}  // namespace arise::detail
