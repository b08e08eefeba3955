#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/games/normal_form.hpp>
#include <arise/search/polytope.hpp>

namespace arise::detail {

/// Every extreme equilibrium of two players, with one strategy for both if they share a role. In an
/// equilibrium each action is unplayed or a best response. The search takes both cases of one
/// action after another, and leaves a branch once no strategies meet its conditions (Audet, Hansen,
/// Jaumard and Savard, 2001).
class Enumeration {
 public:
  /// The branches grow by about half with each action, and this many actions make millions.
  static constexpr Index most_actions = 50;
  /// A coordination game of n actions has 2ⁿ - 1 equilibria.
  static constexpr std::size_t most_equilibria = 2000;

  Enumeration(const NormalForm& game, double most_work)
      : game_{game}, roles_{std::ssize(game.representatives())}, work_left_{most_work} {
    remove_dominated();
    for (Index r = 0; r < roles_; ++r) labels_ += std::ssize(kept_[r]);
    is_complete = labels_ <= most_actions;
    if (!is_complete) return;
    std::array<const Face*, 2> faces{};
    stack_.resize(labels_ + 2);
    for (Index r = 0; r < roles_; ++r)
      faces.at(r) = &(stack_[labels_ + r] = Face{payoffs(other(r))});
    branch(faces, 0);
  }

  /// By their probabilities, rounded so that one found twice is one.
  std::map<std::vector<double>, Strategies> equilibria;
  bool is_complete = true;
  /// Every mixture of some of them is an equilibrium too.
  bool has_continuum = false;

 private:
  [[nodiscard]] Index other(Index role) const { return roles_ - 1 - role; }

  /// A few pivots of a dictionary.
  [[nodiscard]] double branch_work() const {
    return 500 + 3 * static_cast<double>(kept_[0].size() * kept_[other(0)].size());
  }

  [[nodiscard]] double paid(Index role, Index own, Index faced) const {
    return game_.table(role)[role == 0 ? own * game_.size(1) + faced : faced * game_.size(1) + own];
  }

  /// Again and again, each action that another beats whatever the rival does.
  void remove_dominated() {
    for (Index r = 0; r < roles_; ++r) {
      kept_.at(r).resize(game_.size(r));
      std::iota(kept_[r].begin(), kept_[r].end(), Index{0});
    }
    for (Index r = 0, idle = 0; idle < roles_; r = (r + 1) % roles_) {
      const std::vector<Index> own = kept_[r];
      const std::vector<Index> faced = kept_[other(r)];
      const auto is_dominated = [&](Index a) {
        return std::any_of(own.begin(), own.end(), [&](Index better) {
          return std::all_of(faced.begin(), faced.end(), [&](Index b) {
            return paid(r, better, b) > paid(r, a, b) + Face::rounding;
          });
        });
      };
      idle = std::erase_if(kept_[r], is_dominated) > 0 ? 0 : idle + 1;
    }
  }

  /// From 1 to 2, with a row for each of the role's actions. Shifting a column changes no best
  /// response.
  [[nodiscard]] Eigen::MatrixXd payoffs(Index role) const {
    Eigen::MatrixXd out(std::ssize(kept_[role]), std::ssize(kept_[other(role)]));
    for (Index b = 0; b < out.cols(); ++b) {
      for (Index a = 0; a < out.rows(); ++a)
        out(a, b) = paid(role, kept_[role][a], kept_[other(role)][b]);
      out.col(b).array() -= out.col(b).minCoeff();
    }
    return 1 + out.array() / std::max(out.maxCoeff(), Face::rounding);
  }

  /// `faces[r]` has role r's weights z, and the shortfalls w of the actions that answer them.
  void branch(const std::array<const Face*, 2>& faces, Index depth) {
    is_complete =
        is_complete && (work_left_ -= branch_work()) >= 0 && equilibria.size() < most_equilibria;
    if (!is_complete) return;
    const Index variables = std::ssize(kept_[0]) + std::ssize(kept_[other(0)]);
    outlooks_.resize(roles_ * variables);
    for (Index r = 0; r < roles_; ++r) faces[r]->look(outlooks_, r * variables, variables);
    // The cases of an action that has only one left, or else of the one that most spoils the
    // vertex.
    std::array<std::pair<Index, Index>, 2> cases{};
    std::array<bool, 2> are_open{};
    double worst = -1;
    for (Index r = 0; r < roles_; ++r) {
      for (Index a = 0; a < std::ssize(kept_[r]); ++a) {
        const Index shortfall = std::ssize(kept_[other(r)]) + a;
        const Face::Outlook& z = outlooks_[r * variables + a];
        const Face::Outlook& w = outlooks_[other(r) * variables + shortfall];
        if (z.is_always_zero || w.is_always_zero) continue;
        if (z.is_never_zero && w.is_never_zero) return;
        const double fault = z.value * w.value + (z.is_never_zero || w.is_never_zero ? 1 : 0);
        if (fault <= worst) continue;
        worst = fault;
        cases = {{{r, a}, {other(r), shortfall}}};
        are_open = {!z.is_never_zero, !w.is_never_zero};
      }
    }
    if (worst < 0) return collect(faces);
    for (std::size_t k = 0; k < cases.size(); ++k) {
      const auto [role, variable] = cases[k];
      if (!are_open[k] || !(stack_[depth] = *faces[role]).fix(variable)) continue;
      std::array<const Face*, 2> narrowed = faces;
      narrowed[role] = &stack_[depth];
      branch(narrowed, depth + 1);
    }
  }

  /// Any points of these faces are an equilibrium, apart from the origin.
  void collect(const std::array<const Face*, 2>& faces) {
    std::array<std::vector<Eigen::VectorXd>, 2> mixtures;
    for (Index r = 0; r < roles_; ++r) {
      const auto vertices = faces[r]->vertices(std::ssize(kept_[r]), most_equilibria);
      is_complete = is_complete && vertices;
      for (const Eigen::VectorXd& z : vertices.value_or(std::vector<Eigen::VectorXd>{})) {
        if (z.sum() == 0) continue;
        Eigen::VectorXd& p = mixtures[r].emplace_back(filled_vector(game_.size(r)));
        for (Index a = 0; a < z.size(); ++a) p[kept_[r][a]] = z[a] / z.sum();
      }
      work_left_ -= branch_work() * static_cast<double>(mixtures[r].size());
    }
    std::optional<std::vector<double>> first;
    for (const Eigen::VectorXd& p : mixtures[0]) {
      for (const Eigen::VectorXd& q : roles_ == 1 ? std::vector{p} : mixtures[1]) {
        std::vector<double> key;
        for (const double each : joined(p, q)) key.push_back(std::round(1e7 * each + 0.123));
        has_continuum = has_continuum || (first && key != *first);
        first = key;
        if (equilibria.size() < most_equilibria) equilibria.try_emplace(key, Strategies{p, q});
      }
    }
    is_complete = is_complete && equilibria.size() < most_equilibria;
  }

  const NormalForm& game_;
  Index roles_;
  double work_left_;
  std::array<std::vector<Index>, 2> kept_;
  Index labels_ = 0;
  /// The face that each depth has narrowed, and then the whole polytopes.
  std::vector<Face> stack_;
  std::vector<Face::Outlook> outlooks_;
};

}  // namespace arise::detail
