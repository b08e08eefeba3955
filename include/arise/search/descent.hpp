#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/model/posterior.hpp>
#include <arise/space/line_maximum.hpp>

namespace arise::detail {

/// Looks for profiles of low loss under given utility functions, along lines alone. It steps
/// towards the best responses, which is quick where they converge, and otherwise at random; a step
/// counts only if it lowers the loss, so the search cannot cycle.
class Descent {
 public:
  struct Visit {
    double loss = 0;
    /// Each player's best response.
    Profile responses{};
    Index most_tempted = 0;
  };

  /// On the posterior means.
  explicit Descent(const Posterior& posterior)
      : Descent{posterior, std::vector<Expansion>(posterior.players())} {
    for (Index i = 0; i < space_.players(); ++i) {
      if (space_.first_of_role(i) == i) utilities_[i] = posterior.mean_function(i);
    }
  }

  /// The first player of each role has its utility.
  Descent(const Posterior& posterior, std::vector<Expansion> utilities)
      : posterior_{posterior}, space_{posterior.space()}, utilities_{std::move(utilities)} {}

  [[nodiscard]] const std::map<Profile, Visit>& visits() const { return visits_; }

  /// Tries at most `steps` moves.
  void run(Profile x, int steps, Random& random) {
    const Visit* here = &visit(x);
    int misses = 0;
    int first_share = 0;
    for (int step = 0; step < steps && here->loss > 0; ++step) {
      // The share of the way that last worked is the likeliest to work again.
      const int share = (first_share + misses) % Tuning::shares;
      Profile next = misses < Tuning::shares
                         ? towards_responses(x, *here, std::pow(Tuning::shrink, share))
                         : other_move(x, *here, misses == Tuning::shares, random);
      const Visit& there = visit(next);
      if (there.loss >= here->loss) {
        ++misses;
        continue;
      }
      if (misses < Tuning::shares) first_share = share;
      x = std::move(next);
      here = &there;
      misses = 0;
    }
  }

 private:
  struct Tuning {
    static constexpr int shares = 4;       // lengths of step towards the best responses
    static constexpr double shrink = 0.4;  // from one length to the next: damping stops a spiral
    static constexpr double lone_response = 0.25;  // of other moves; the rest are random steps
    static constexpr double with_twins = 0.5;  // of random steps, as equilibria are often symmetric
    static constexpr double shortest = 1e-4;   // random step, as a share of a continuous range
    static constexpr double longest = 0.5;  // random step: from the middle, it reaches either end
  };

  static constexpr Index few_players = 24;

  const Visit& visit(const Profile& x) {
    const auto [entry, is_new] = visits_.try_emplace(x, Visit{.responses = x});
    Visit& found = entry->second;
    std::vector<double> gains(space_.players());
    std::vector<Profile> responses(space_.players());
    for (Index i = 0; is_new && i < space_.players(); ++i) {
      const Index twin = space_.first_twin(x, i);
      if (twin == i) {
        LineMaximum best = respond(x, i);
        gains[i] = best.value;
        responses[i] = std::move(best.profile);
      }
      gains[i] = gains[twin];
      found.responses = ProfileSpace::imitate(std::move(found.responses), i, responses[twin], twin);
      found.loss += gains[i];
      if (gains[i] > gains[found.most_tempted]) found.most_tempted = i;
    }
    return found;
  }

  /// The best response, with its gain as the value.
  [[nodiscard]] LineMaximum respond(const Profile& x, Index player) const {
    const auto utility = [&](const Grid& line) {
      return posterior_.evaluate(utilities_[space_.first_of_role(player)], line, player);
    };
    const Grid line = Grid::sampled_line(space_, x, player);
    const Eigen::ArrayXd values = utility(line);
    LineMaximum best = line_maximum(line, values, utility);
    best.value -= values[line.position(x)];
    return best;
  }

  [[nodiscard]] Profile towards_responses(Profile x, const Visit& here, double share) const {
    for (Index i = 0; i < space_.players(); ++i) {
      const ActionSet& actions = space_.actions(i);
      if (share == 1) {
        x = ProfileSpace::imitate(std::move(x), i, here.responses, i);
      } else if (!actions.is_named()) {
        Eigen::VectorXd point = x.action(i);
        for (Index c = 0; c < point.size(); ++c) {
          const double way = actions.offset(c, point[c], here.responses.action(i)[c]);
          point[c] = actions.shifted(c, point[c], share * way);
        }
        x = space_.move_towards(std::move(x), i, point);
      }
    }
    return x;
  }

  /// In a crowd one player's move changes little, so a log-uniform number of twins make it.
  [[nodiscard]] Profile with_some_twins(const Profile& x, Index player, const Profile& responses,
                                        Random& random) const {
    auto left =
        static_cast<Index>(std::pow(static_cast<double>(space_.players()), random.uniform()));
    Profile moved = x;
    for (Index i = space_.players() - 1; i >= 0 && left > 0; --i) {
      if (space_.first_of_role(i) != space_.first_of_role(player) || x.compare(i, x, player) != 0)
        continue;
      moved = ProfileSpace::imitate(std::move(moved), i, responses, player);
      --left;
    }
    return moved;
  }

  /// One player's best response, or a random step by one player and perhaps their twins.
  [[nodiscard]] Profile other_move(const Profile& x, const Visit& here, bool most_tempted,
                                   Random& random) const {
    const Index player = most_tempted ? here.most_tempted : random.below(space_.players());
    if (space_.players() > few_players && space_.has_shared_roles())
      return with_some_twins(x, player, here.responses, random);
    if (most_tempted || random.uniform() < Tuning::lone_response)
      return ProfileSpace::imitate(x, player, here.responses, player);
    Profile moved = random_step(x, player, random);
    const bool together = random.uniform() < Tuning::with_twins;
    for (Index i = 0; together && i < space_.players(); ++i) {
      if (space_.first_twin(x, i) == space_.first_twin(x, player))
        moved = ProfileSpace::imitate(moved, i, moved, player);
    }
    return moved;
  }

  /// Its length is log-uniform, from the spacing of the actions up.
  [[nodiscard]] Profile random_step(const Profile& x, Index player, Random& random) const {
    const ActionSet& actions = space_.actions(player);
    if (actions.is_named()) return space_.deviate(x, player, random.below(actions.size()));
    const double spacing = std::max(
        std::pow(actions.count(), -1 / static_cast<double>(actions.dimension())), Tuning::shortest);
    const double length = spacing * std::pow(Tuning::longest / spacing, random.uniform());
    const Eigen::VectorXd direction = random.normals(actions.dimension()).normalized();
    Eigen::VectorXd point = x.action(player);
    for (Index c = 0; c < point.size(); ++c)
      point[c] = actions.shifted(c, point[c], length * (direction[c] * actions.span(c)));
    return space_.move_towards(x, player, point);
  }

  const Posterior& posterior_;
  const ProfileSpace& space_;
  std::vector<Expansion> utilities_;
  std::map<Profile, Visit> visits_;
};

}  // namespace arise::detail
