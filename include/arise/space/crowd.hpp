#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

/// What the other players may do, as counts, one situation a column; and the weight of each.
struct Situations {
  Eigen::MatrixXd counts;
  Eigen::VectorXd weights;
};

/// A finite game as its roles. A vector over it has an entry for each role and action: a count of
/// players, a probability or a utility.
class Crowd {
 public:
  struct Role {
    std::vector<Index> members;
    Index actions;
    /// Where its entries begin.
    Index offset;

    [[nodiscard]] Index first() const { return members.front(); }
  };

  static constexpr double most_situations = 1e6;

  explicit Crowd(ProfileSpace space) : space_{std::move(space)}, numbers_(space_.players()) {
    for (Index i = 0; i < space_.players(); ++i) {
      const Index first = space_.first_of_role(i);
      numbers_[i] = first < i ? numbers_[first] : std::ssize(roles_);
      if (first == i)
        roles_.push_back(
            {{}, space_.actions(i).size(), std::exchange(size_, size_ + space_.actions(i).size())});
      roles_[numbers_[i]].members.push_back(i);
    }
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] const std::vector<Role>& roles() const { return roles_; }
  [[nodiscard]] const Role& role_of(Index player) const { return roles_[numbers_[player]]; }
  [[nodiscard]] Index size() const { return size_; }

  /// How many of `role` there are besides `player`.
  [[nodiscard]] Index others(const Role& role, Index player) const {
    return std::ssize(role.members) - (&role == &role_of(player) ? 1 : 0);
  }

  /// From one strategy a player, and back.
  [[nodiscard]] Eigen::VectorXd stacked(const std::vector<Eigen::VectorXd>& strategies) const {
    Eigen::VectorXd out(size_);
    for (const Role& role : roles_)
      out.segment(role.offset, role.actions) = strategies[role.first()];
    return out;
  }

  [[nodiscard]] std::vector<Eigen::VectorXd> strategies(const Eigen::VectorXd& p) const {
    std::vector<Eigen::VectorXd> out(numbers_.size());
    for (Index i = 0; i < std::ssize(out); ++i)
      out[i] = p.segment(role_of(i).offset, role_of(i).actions);
    return out;
  }

  /// `p` with each role's entries scaled to sum to 1.
  [[nodiscard]] Eigen::VectorXd normalised(Eigen::VectorXd p) const {
    for (const Role& role : roles_)
      p.segment(role.offset, role.actions) /= p.segment(role.offset, role.actions).sum();
    return p;
  }

  /// Each of the `utilities` less that of its role's mixture in `p`.
  [[nodiscard]] Eigen::VectorXd gains(const Eigen::VectorXd& p, Eigen::VectorXd utilities) const {
    for (const Role& role : roles_)
      utilities.segment(role.offset, role.actions).array() -=
          dot(&p[role.offset], &utilities[role.offset], role.actions);
    return utilities;
  }

  [[nodiscard]] Eigen::VectorXd counts(const Profile& x) const {
    Eigen::VectorXd out = filled_vector(size_);
    for (Index i = 0; i < x.players(); ++i) ++out[role_of(i).offset + x.indices()[i]];
    return out;
  }

  /// `player` takes `action`, and the others share out `counts` in order.
  [[nodiscard]] Profile seated(Eigen::VectorXd counts, Index player, Index action) const {
    std::vector<Index> indices(numbers_.size(), action);
    for (const Role& role : roles_) {
      Index a = 0;
      for (const Index i : role.members) {
        if (i == player) continue;
        while (counts[role.offset + a] < 0.5) ++a;
        --counts[role.offset + a];
        indices[i] = a;
      }
    }
    return space_.profile(std::move(indices));
  }

  /// Each player draws an action by `p`.
  [[nodiscard]] Profile draw(const Eigen::VectorXd& p, Random& random) const {
    std::vector<Index> indices(numbers_.size());
    for (Index i = 0; i < std::ssize(indices); ++i) {
      double left = random.uniform();
      for (Index a = 0; a < role_of(i).actions && left >= 0; ++a) {
        if (p[role_of(i).offset + a] > 0) indices[i] = a;
        left -= p[role_of(i).offset + a];
      }
    }
    return space_.profile(std::move(indices));
  }

  /// How many situations `player` can face, if the others keep to the actions where `p` is
  /// positive.
  [[nodiscard]] double situation_count(Index player, const Eigen::VectorXd& p) const {
    double count = 1;
    for (const Role& role : roles_)
      count *= multisets(others(role, player),
                         (p.segment(role.offset, role.actions).array() > 0).count());
    return count;
  }

  /// Every one of those, with its chance under `p`.
  [[nodiscard]] Situations situations(Index player, const Eigen::VectorXd& p) const {
    require<TooLarge>(situation_count(player, p) <= most_situations, "a player can face ",
                      situation_count(player, p), " different crowds; at most ", most_situations,
                      " can be listed");
    std::vector<Eigen::VectorXd> all{filled_vector(size_)};
    for (const Role& role : roles_) all = with_every_split(all, role, others(role, player), p);
    Situations out{Eigen::MatrixXd(size_, std::ssize(all)), {}};
    for (Index s = 0; s < out.counts.cols(); ++s) out.counts.col(s) = all[s];
    out.weights = chances(out.counts, arrangements(out.counts), p);
    return out;
  }

  /// For each situation, the logarithm of its multinomial coefficient, up to a constant.
  static Eigen::VectorXd arrangements(const Eigen::MatrixXd& counts) {
    std::vector<double> log_factorials{0};
    while (static_cast<double>(log_factorials.size()) <= counts.maxCoeff())
      log_factorials.push_back(log_factorials.back() +
                               std::log(static_cast<double>(log_factorials.size())));
    Eigen::VectorXd out = filled_vector(counts.cols());
    for (Index k = 0; k < counts.size(); ++k)
      out[k / counts.rows()] -= log_factorials[std::lround(counts(k))];
    return out;
  }

  /// The chances of situations that include all that can happen under `p`.
  static Eigen::VectorXd chances(const Eigen::MatrixXd& counts, Eigen::VectorXd arrangements,
                                 const Eigen::VectorXd& p) {
    constexpr double impossible = -1e9;
    Eigen::VectorXd logarithms(p.size());
    for (Index k = 0; k < p.size(); ++k) logarithms[k] = p[k] > 0 ? std::log(p[k]) : impossible;
    for (Index s = 0; s < counts.cols(); ++s)
      arrangements[s] += dot(&counts(0, s), logarithms.data(), p.size());
    const double most = arrangements.maxCoeff();
    for (double& each : arrangements) each = std::exp(each - most);
    return arrangements / arrangements.sum();
  }

  /// A few situations of fractional counts, with the mean and covariance of the real ones, so that
  /// they give the expectation of any quadratic. A role of one other player keeps its actions
  /// whole.
  [[nodiscard]] Situations quadrature(Index player, const Eigen::VectorXd& p) const {
    std::vector<Eigen::VectorXd> centres{filled_vector(size_)};
    Eigen::VectorXd mean = filled_vector(size_);
    // The covariance n·(diag p - p pᵀ) is Σ_a v_a v_aᵀ with v_a = √(n·p_a)·(e_a - p).
    std::vector<Eigen::VectorXd> steps;
    for (const Role& role : roles_) {
      const Index n = others(role, player);
      if (n == 1) centres = with_every_split(centres, role, 1, p);
      if (n <= 1) continue;
      mean.segment(role.offset, role.actions) =
          static_cast<double>(n) * p.segment(role.offset, role.actions);
      for (Index a = role.offset; a < role.offset + role.actions; ++a) {
        if (p[a] <= 0) continue;
        Eigen::VectorXd& step = steps.emplace_back(filled_vector(size_));
        step.segment(role.offset, role.actions) = -p.segment(role.offset, role.actions);
        step[a] += 1;
        step *= std::sqrt(mean[a]);
      }
    }
    // Steps of √3 standard deviations get a Gaussian's fourth moment right along each.
    const Index points = 1 + 2 * std::ssize(steps);
    Situations out{Eigen::MatrixXd(size_, points * std::ssize(centres)),
                   Eigen::VectorXd(points * std::ssize(centres))};
    for (Index s = 0; s < out.weights.size(); ++s) {
      const Eigen::VectorXd& centre = centres[s / points];
      const Index k = s % points;
      out.counts.col(s) = centre + mean;
      if (k > 0) out.counts.col(s) += (k % 2 == 0 ? 1 : -1) * std::sqrt(3.0) * steps[(k - 1) / 2];
      out.weights[s] = k > 0 ? 1.0 / 6 : 1 - static_cast<double>(steps.size()) / 3;
      for (Index a = 0; a < size_; ++a) out.weights[s] *= centre[a] > 0 ? p[a] : 1;
    }
    return out;
  }

 private:
  /// Each of `all`, with each way to share `n` players out among the actions that `role` plays.
  static std::vector<Eigen::VectorXd> with_every_split(std::vector<Eigen::VectorXd> all,
                                                       const Role& role, Index n,
                                                       const Eigen::VectorXd& p) {
    Index last = role.offset + role.actions - 1;
    while (p[last] <= 0) --last;
    for (Index a = role.offset; a <= last; ++a) {
      if (p[a] <= 0) continue;
      std::vector<Eigen::VectorXd> grown;
      for (Eigen::VectorXd& counts : all) {
        const Index left = n - std::lround(counts.segment(role.offset, role.actions).sum());
        for (Index k = a == last ? left : 0; k <= left; ++k) {
          counts[a] = static_cast<double>(k);
          grown.push_back(counts);
        }
      }
      all = std::move(grown);
    }
    return all;
  }

  ProfileSpace space_;
  std::vector<Role> roles_;
  /// Of each player's role.
  std::vector<Index> numbers_;
  Index size_ = 0;
};

}  // namespace arise::detail
