#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/model/posterior.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/tape.hpp>

namespace arise::detail {

/// One role's gain from one action, against a mixture whose situations are too many to sum.
struct DrawnGain {
  Index player = 0;
  Index action = 0;
  /// Enough players draw the action for each round's one call to sample it. Otherwise a second call
  /// moves one player to it, and leaves everyone else in place.
  bool is_common = false;

  void record(Tape& tape) { tape(player, action, is_common); }
};

/// Each round draws every player's action from the mixture. A sample is the gain of a frozen model
/// that is linear in the counts, and so has an exact expectation, plus what that model missed in
/// the round's calls. It is unbiased whatever the model.
class Draws {
 public:
  /// With fewer players expected to draw an action, a second call samples it better.
  static constexpr double fewest_takers = 0.8;

  /// Without a `posterior` the model is zero, which keeps samples within the range of the values.
  Draws(const ProfileSpace& space, const MixedProfile& x, const Posterior* posterior, Random random)
      : crowd_{space},
        p_{crowd_.stacked(x.strategies())},
        random_{random},
        utilities_{filled_vector(p_.size())},
        slopes_{filled_matrix(p_.size(), p_.size())} {
    if (posterior == nullptr) return;
    const CrowdUtilities predicted = predicted_utilities(*posterior, crowd_);
    utilities_ = predicted(p_);
    slopes_ = utility_slopes(crowd_, predicted, p_, utilities_, p_.array() > 0);
    for (const Crowd::Role& role : crowd_.roles()) {
      if (posterior->has_penalties(role.first()))
        reach_ = std::max(reach_, widest_miss(*posterior, role));
    }
  }

  /// How far a penalty that the mixture may meet would throw a sample.
  [[nodiscard]] double reach() const { return reach_; }

  /// How many players are expected to draw this action.
  [[nodiscard]] double takers(Index player, Index action) const {
    const Crowd::Role& role = crowd_.role_of(player);
    return static_cast<double>(role.members.size()) * p_[role.offset + action];
  }

  /// Of a sample, in units of one player's noise if that were all their own.
  [[nodiscard]] double variance(const DrawnGain& gain) const {
    return gain.is_common ? 1 / takers(gain.player, gain.action) : 2;
  }

  [[nodiscard]] const Profile& base(int round) const {
    const auto [entry, is_new] = bases_.try_emplace(round);
    Random random = random_.stream(round);
    if (is_new) entry->second = crowd_.draw(p_, random);
    return entry->second;
  }

  /// The profile of the round's second call, or else its base.
  [[nodiscard]] Profile moved(const DrawnGain& gain, int round) const {
    return gain.is_common ? base(round)
                          : crowd_.space().deviate(base(round), mover(gain, round), gain.action);
  }

  /// The seats take turns.
  [[nodiscard]] Index mover(const DrawnGain& gain, int round) const {
    const std::vector<Index>& members = crowd_.role_of(gain.player).members;
    return members[round % std::ssize(members)];
  }

  /// From the utilities at the base, and at the moved profile.
  [[nodiscard]] double sample(const DrawnGain& gain, int round, const Eigen::VectorXd& at_base,
                              const Eigen::VectorXd& at_moved) const {
    const Crowd::Role& role = crowd_.role_of(gain.player);
    const Profile& x = base(round);
    const Eigen::VectorXd counts = crowd_.counts(x);
    const auto modelled = [&](Index action, Index drawn) {
      double value = utilities_[role.offset + action];
      for (const Crowd::Role& other : crowd_.roles()) {
        const auto n = static_cast<double>(crowd_.others(other, gain.player));
        for (Index b = other.offset; n > 0 && b < other.offset + other.actions; ++b)
          value += slopes_(role.offset + action, b) *
                   ((counts[b] - (b == role.offset + drawn ? 1 : 0)) / n - p_[b]);
      }
      return value;
    };
    double total = utilities_[role.offset + gain.action] -
                   dot(&p_[role.offset], &utilities_[role.offset], role.actions);
    if (!gain.is_common) {
      const Index i = mover(gain, round);
      return total + (at_moved[i] - modelled(gain.action, x.index(i))) -
             (at_base[i] - modelled(x.index(i), x.index(i)));
    }
    Eigen::VectorXd paid = filled_vector(role.actions);
    for (const Index i : role.members) paid[x.indices()[i]] += at_base[i];
    for (Index a = 0; a < role.actions; ++a) {
      const double weight = (a == gain.action ? 1 / takers(gain.player, a) : 0) -
                            1 / static_cast<double>(role.members.size());
      total += weight * (paid[a] - counts[role.offset + a] * modelled(a, a));
    }
    return total;
  }

  void record(Tape& tape) {
    tape.new_row();
    tape(random_, utilities_, slopes_, reach_);
    if (tape.reads()) bases_.clear();
  }

 private:
  /// Over far more draws than a check makes, which cost the model no call.
  [[nodiscard]] double widest_miss(const Posterior& posterior, const Crowd::Role& role) const {
    constexpr Index draws = 5000;
    Random random = random_;
    Eigen::MatrixXd counts(crowd_.size(), draws);
    for (Index s = 0; s < draws; ++s) {
      const Profile x = crowd_.draw(p_, random);
      counts.col(s) = crowd_.counts(x);
      --counts(role.offset + x.index(role.first()), s);
    }
    const Eigen::MatrixXd means = posterior.means_against(crowd_, role.first(), counts);
    return means.maxCoeff() - means.minCoeff();
  }

  Crowd crowd_;
  Eigen::VectorXd p_;
  Random random_;
  Eigen::VectorXd utilities_;
  Eigen::MatrixXd slopes_;
  double reach_ = 0;
  mutable std::map<int, Profile> bases_;
};

/// Whether a check of `x` draws its situations. Summing them takes a call of each for one sample,
/// which an exact simulator can afford for far longer.
inline bool is_drawn(const ProfileSpace& space, const MixedProfile& x, bool is_exact) {
  constexpr double most_noisy = 12;
  if (x.is_pure() || !is_crowd(space)) return false;
  const Crowd crowd{space};
  return std::any_of(crowd.roles().begin(), crowd.roles().end(), [&](const Crowd::Role& role) {
    return crowd.situation_count(role.first(), crowd.stacked(x.strategies())) >
           (is_exact ? CrowdTuning::summed : most_noisy);
  });
}

}  // namespace arise::detail
