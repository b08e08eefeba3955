#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/model/posterior.hpp>
#include <arise/samples/sample_log.hpp>
#include <arise/search/crowd_model.hpp>
#include <arise/space/crowd.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/tape.hpp>

namespace arise::detail {

/// One role's gain from one action, against a mixture whose situations are too many to sum.
struct DrawnGain {
  Index player = 0;
  Index action = 0;
  /// Enough players draw the action for a round's first call to sample it. A second call, which
  /// the others always need, moves one player to it and leaves everyone else in place.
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
  /// Until it has been tried, a second call is thought to be worth this many such players.
  static constexpr double second_call = 2;
  /// The number who draw an action varies, which gives a sample heavy tails.
  static constexpr double reach_in_deviations = 5;

  /// Without a `posterior` the model is zero, which keeps samples within the range of the values.
  Draws(const ProfileSpace& space, const MixedProfile& x, const Posterior* posterior, Random random)
      : crowd_{space},
        p_{crowd_.stacked(x.strategies())},
        random_{random},
        utilities_{filled_vector(p_.size())},
        slopes_{filled_matrix(p_.size(), p_.size())},
        variances_{filled_vector(p_.size())} {
    if (posterior == nullptr) return;
    const CrowdUtilities predicted = predicted_utilities(*posterior, crowd_);
    utilities_ = predicted(p_);
    slopes_ = utility_slopes(crowd_, predicted, p_, utilities_, p_.array() > 0);
    for (const Crowd::Role& role : crowd_.roles()) {
      if (posterior->has_penalties(role.first()))
        reach_ = std::max(reach_, widest_miss(*posterior, role));
    }
  }

  /// Learns from the latest calls how far one player's utility falls from the model's.
  void gauge(const SampleLog& log) {
    constexpr Index latest = 100;
    std::vector<Sample> misses(crowd_.roles().size());
    for (Index place = std::max<Index>(std::ssize(log.calls()) - latest, 0);
         place < std::ssize(log.calls()); ++place) {
      if (!log.counts(place)) continue;
      const Profile& x = log.calls()[place].query.profile;
      const Eigen::VectorXd counts = crowd_.counts(x);
      for (std::size_t r = 0; r < misses.size(); ++r) {
        const std::vector<Index>& members = crowd_.roles()[r].members;
        const Index i = members[place % std::ssize(members)];
        misses[r].add(log.outcome(place).utilities[i] -
                      modelled({i}, counts, x.index(i), x.index(i)));
      }
    }
    for (std::size_t r = 0; r < misses.size(); ++r)
      variances_[crowd_.roles()[r].offset] = misses[r].scatter / std::max(misses[r].count - 1, 1.0);
  }

  /// Of that miss.
  [[nodiscard]] double variance(Index player) const {
    return variances_[crowd_.role_of(player).offset];
  }

  /// How far a penalty that the mixture may meet would throw a sample.
  [[nodiscard]] double reach() const { return reach_; }

  /// How many players are expected to draw this action.
  [[nodiscard]] double takers(Index player, Index action) const {
    const Crowd::Role& role = crowd_.role_of(player);
    return static_cast<double>(role.members.size()) * p_[role.offset + action];
  }

  [[nodiscard]] const Profile& base(int round) const {
    const auto [entry, is_new] = bases_.try_emplace(round);
    Random random = random_.stream(round);
    if (is_new) entry->second = crowd_.draw(p_, random);
    return entry->second;
  }

  /// The profile of the round's second call.
  [[nodiscard]] Profile moved(const DrawnGain& gain, int round) const {
    return crowd_.space().deviate(base(round), mover(gain, round), gain.action);
  }

  /// The seats take turns.
  [[nodiscard]] Index mover(const DrawnGain& gain, int round) const {
    const std::vector<Index>& members = crowd_.role_of(gain.player).members;
    return members[round % std::ssize(members)];
  }

  /// A sample from the mover's two utilities, in which that seat's luck cancels.
  [[nodiscard]] double paired(const DrawnGain& gain, int round, const Eigen::VectorXd& at_base,
                              const Eigen::VectorXd& at_moved) const {
    const Eigen::VectorXd counts = crowd_.counts(base(round));
    const Index i = mover(gain, round);
    const Index drawn = base(round).index(i);
    return modelled(gain) + (at_moved[i] - modelled(gain, counts, gain.action, drawn)) -
           (at_base[i] - modelled(gain, counts, drawn, drawn));
  }

  /// A sample from all who played the action, against the whole role. `at_moved` may be null.
  [[nodiscard]] double pooled(const DrawnGain& gain, int round, const Eigen::VectorXd& at_base,
                              const Eigen::VectorXd* at_moved) const {
    const Crowd::Role& role = crowd_.role_of(gain.player);
    const Profile& x = base(round);
    const Eigen::VectorXd counts = crowd_.counts(x);
    const double players = takers(gain.player, gain.action) + (at_moved != nullptr ? 1 : 0);
    double total = modelled(gain);
    if (const Index i = mover(gain, round); at_moved != nullptr)
      total += ((*at_moved)[i] - modelled(gain, counts, gain.action, x.index(i))) / players;
    Eigen::VectorXd paid = filled_vector(role.actions);
    for (const Index i : role.members) paid[x.indices()[i]] += at_base[i];
    for (Index a = 0; a < role.actions; ++a) {
      const double weight =
          (a == gain.action ? 1 / players : 0) - 1 / static_cast<double>(role.members.size());
      total += weight * (paid[a] - counts[role.offset + a] * modelled(gain, counts, a, a));
    }
    return total;
  }

  void record(Tape& tape) {
    tape.new_row();
    tape(random_, utilities_, slopes_, variances_, reach_);
    if (tape.reads()) bases_.clear();
  }

 private:
  [[nodiscard]] double modelled(const DrawnGain& gain) const {
    const Crowd::Role& role = crowd_.role_of(gain.player);
    return utilities_[role.offset + gain.action] -
           dot(&p_[role.offset], &utilities_[role.offset], role.actions);
  }

  /// The utility of `action` to a player who is among the `counts` with the action `drawn`.
  [[nodiscard]] double modelled(const DrawnGain& gain, const Eigen::VectorXd& counts, Index action,
                                Index drawn) const {
    const Crowd::Role& role = crowd_.role_of(gain.player);
    double value = utilities_[role.offset + action];
    for (const Crowd::Role& other : crowd_.roles()) {
      const auto n = static_cast<double>(crowd_.others(other, gain.player));
      for (Index b = other.offset; n > 0 && b < other.offset + other.actions; ++b)
        value += slopes_(role.offset + action, b) *
                 ((counts[b] - (b == role.offset + drawn ? 1 : 0)) / n - p_[b]);
    }
    return value;
  }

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
  Eigen::VectorXd variances_;
  double reach_ = 0;
  mutable std::map<int, Profile> bases_;
};

/// Whether a check of `x` draws its situations. Summing them takes a call of each for one sample,
/// which an exact simulator can afford for far longer.
inline bool is_drawn(const ProfileSpace& space, const MixedProfile& x, bool is_exact) {
  constexpr double most_noisy = 4;
  if (x.is_pure() || !is_crowd(space)) return false;
  const Crowd crowd{space};
  return std::any_of(crowd.roles().begin(), crowd.roles().end(), [&](const Crowd::Role& role) {
    return crowd.situation_count(role.first(), crowd.stacked(x.strategies())) >
           (is_exact ? CrowdTuning::summed : most_noisy);
  });
}

}  // namespace arise::detail
