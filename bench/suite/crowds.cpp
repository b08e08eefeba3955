#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include <arise/core/linear_algebra.hpp>

#include "suite/cases.hpp"

namespace bench {
namespace {

using arise::Index;

/// Each strategy pays a weighted sum of curves, and each curve depends on how many of the others
/// play within one set of strategies: crowding on its own, and waves for six random sets.
class Congestion {
 public:
  Congestion(std::vector<Index> sizes, Index strategies, arise::Random random)
      : sizes_{std::move(sizes)}, strategies_{strategies} {
    const auto between = [&](double low, double high) {
      return std::lerp(low, high, random.uniform());
    };
    const auto roles = static_cast<double>(sizes_.size());
    const Index count = std::ssize(sizes_) * strategies;
    const Index players = std::accumulate(sizes_.begin(), sizes_.end(), Index{0});
    sets_ = Eigen::MatrixXd::Identity(count + waves, count);
    weights_ = Eigen::MatrixXd::Zero(count, count + waves);
    curves_.resize(count + waves, players);
    base_.resize(count);
    exposure_.resize(count);
    for (Index c = 0; c < count + waves; ++c) {
      const double frequency = between(2, 7);
      const double phase = between(0, 6.3);
      for (Index k = 0; k < players; ++k) {
        const double share = static_cast<double>(k) / static_cast<double>(players);
        curves_(c, k) = c < count ? -roles * share * (1 + 2 * roles * share)
                                  : std::sin(frequency * share + phase);
      }
    }
    for (Index s = 0; s < count; ++s) {
      weights_(s, s) = between(0.5, 1.5);
      base_[s] = between(0, 0.5);
      exposure_[s] = between(0.5, 1.5);
      for (Index c = count; c < count + waves; ++c) {
        sets_(c, s) = random.uniform() < 0.5 ? 1 : 0;
        weights_(s, c) = between(-0.3, 0.3);
      }
    }
    for (Index r = 0; r < std::ssize(sizes_); ++r)
      offsets_.insert(offsets_.end(), sizes_[r], r * strategies);
  }

  [[nodiscard]] arise::ProfileSpace space() const {
    std::vector<std::string> names(strategies_);
    for (Index s = 0; s < strategies_; ++s) names[s] = "s" + std::to_string(s);
    std::vector<arise::ProfileSpace::Role> roles;
    roles.reserve(sizes_.size());
    for (const Index size : sizes_)
      roles.push_back(
          {"role" + std::to_string(roles.size()), arise::ActionSet::named(names), size});
    return arise::ProfileSpace::of_roles(roles);
  }

  [[nodiscard]] Eigen::VectorXd utilities(const arise::Profile& x) const {
    Eigen::VectorXd within = Eigen::VectorXd::Zero(sets_.rows());
    for (Index i = 0; i < x.players(); ++i) within += sets_.col(offsets_[i] + x.index(i));
    Eigen::VectorXd paid(x.players());
    for (Index i = 0; i < x.players(); ++i) {
      const Index s = offsets_[i] + x.index(i);
      paid[i] = base_[s];
      for (Index c = 0; c < sets_.rows(); ++c)
        paid[i] += weights_(s, c) * curves_(c, std::lround(within[c] - sets_(c, s)));
    }
    return paid;
  }

  /// With a shock that all share, each player's own luck, and luck that is new with the strategy.
  [[nodiscard]] Eigen::VectorXd simulate(const arise::Query& query) const {
    constexpr double noise = 0.3;
    arise::Random random{query.seed};
    const double shock = random.normal();
    Eigen::VectorXd paid = utilities(query.profile);
    for (Index i = 0; i < paid.size(); ++i) {
      const Index a = query.profile.index(i);
      const double luck = random.normal();
      paid[i] += noise * (0.6 * shock * exposure_[offsets_[i] + a] + 0.7 * luck +
                          0.4 * random.stream(a).normal());
    }
    return paid;
  }

  /// Exactly, from the distribution of each set's count.
  [[nodiscard]] Eigen::VectorXd payoffs(const arise::Strategies& strategies, Index me) const {
    Eigen::VectorXd expected(sets_.rows());
    for (Index c = 0; c < sets_.rows(); ++c) {
      Eigen::VectorXd chances = Eigen::VectorXd::Unit(curves_.cols(), 0);
      for (Index j = 0; j < curves_.cols(); ++j) {
        const double inside =
            j == me ? 0 : sets_.row(c).segment(offsets_[j], strategies_).dot(strategies[j]);
        for (Index k = chances.size() - 1; k >= 0; --k)
          chances[k] = (1 - inside) * chances[k] + (k > 0 ? inside * chances[k - 1] : 0);
      }
      expected[c] = curves_.row(c).dot(chances);
    }
    return (base_ + arise::detail::multiply(weights_, expected)).segment(offsets_[me], strategies_);
  }

 private:
  static constexpr Index waves = 6;

  std::vector<Index> sizes_;
  Index strategies_;
  /// Where each player's strategies begin.
  std::vector<Index> offsets_;
  Eigen::MatrixXd sets_;
  Eigen::MatrixXd weights_;
  Eigen::MatrixXd curves_;
  Eigen::VectorXd base_;
  Eigen::VectorXd exposure_;
};

NamedCase crowd(const std::string& name, const std::vector<Index>& sizes, Index strategies) {
  return {name, [=](std::uint64_t seed) {
            const auto game =
                std::make_shared<const Congestion>(sizes, strategies, arise::Random{seed});
            const arise::ProfileSpace space = game->space();
            return Case{{space, [game](const arise::Profile& x) { return game->utilities(x); }, 0},
                        [game](const arise::Query& query) -> arise::Outcome {
                          return game->simulate(query);
                        },
                        {.budget = 5000, .epsilon = 0.03 * static_cast<double>(space.players())},
                        [game](const arise::Strategies& mixtures, Index player) {
                          return game->payoffs(mixtures, player);
                        }};
          }};
}

}  // namespace

const std::vector<NamedCase>& crowds() {
  static const std::vector<NamedCase> all{crowd("crowd12", {12}, 4), crowd("crowd100", {100}, 8),
                                          crowd("crowd33x2", {33, 33}, 6),
                                          crowd("crowd1000", {1000}, 8)};
  return all;
}

}  // namespace bench
