#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/model_selection.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/gp/utility_model.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// What the data say about every player's utility over a profile space, in the user's units.
///
///     Posterior posterior{space};
///     posterior.add(x, utilities);
///     posterior.fit_if_due();
///     const Eigen::ArrayXd& mean = posterior.means(0);  // over posterior.grid()
///
/// Values over the whole space are computed when first asked for, then kept current by rank-one
/// updates. So even const calls on one object must come from one thread at a time.
class Posterior {
 public:
  template <KernelChoice K = DefaultKernel>
  explicit Posterior(ProfileSpace space, const ModelOptions& options = {},
                     [[maybe_unused]] const K& kernel = {}, std::uint64_t seed = 0)
      : space_{std::move(space)}, options_{options}, random_{seed}, players_(space_.players()) {
    options_.validate();
    for (Index i = 0; i < players(); ++i) {
      if constexpr (std::same_as<K, DefaultKernel>) {
        const bool ordered = options.who_bids_more && detail::Encoding::can_order(space_);
        const detail::Encoding encoding{space_, options.standardise,
                                        ordered ? std::optional{i} : std::nullopt};
        models_.emplace_back(encoding, detail::default_starts(encoding));
      } else {
        models_.emplace_back(detail::Encoding{space_, options.standardise},
                             std::vector<AnyKernel>{kernel});
      }
    }
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] Index players() const { return space_.players(); }
  [[nodiscard]] bool on_fast_path() const { return models_.front().on_fast_path(); }

  /// The regression behind `player`'s utility, with its fitted hyperparameters.
  [[nodiscard]] const GaussianProcess<AnyKernel>& process(Index player) const {
    return model(player).process();
  }

  /// Conditions on one simulator call.
  void add(const Profile& x, const Outcome& outcome) {
    space_.require_member(x);
    outcome.validate(players());
    ++observations_;
    for (Index i = 0; i < players(); ++i) {
      const std::optional<double> variance = outcome.variance(i);
      if (variance) players_[i].stated_noise.add(*variance);
      if (learns()) {
        const double error = outcome.utilities[i] - mean(i, x);
        const double expected = this->variance(i, x) + variance.value_or(learnt_noise(i));
        players_[i].surprise =
            std::max(players_[i].surprise, std::abs(error) / std::sqrt(expected + least_noise(i)));
      }
      condition(i, x, outcome.utilities[i], variance);
    }
  }

  /// Shrinks the variances as a call at `x` would, and leaves the means alone.
  void anticipate(const Profile& x) {
    for (Index i = 0; i < players(); ++i) condition(i, x, mean(i, x), noise_variance(i));
  }

  /// Fits every player's model to the data so far, unless it already is.
  void fit() {
    for (Index i = 0; i < players(); ++i) fit_player(i);
  }

  /// Fits the models whose data have grown by `refit_growth`, or that an observation surprised.
  void fit_if_due() {
    for (Index i = 0; i < players(); ++i) {
      const Player& player = players_[i];
      if (player.surprise > some_surprise ||
          observations_ >= options_.refit_growth * player.fitted_at)
        fit_player(i);
    }
  }

  /// The noise to expect in the next call: the mean of the stated variances, or else the learnt
  /// one.
  [[nodiscard]] double noise_variance(Index player) const {
    const Sample& stated = players_[player].stated_noise;
    return std::max(least_noise(player),
                    2 * stated.count > observations_ ? stated.mean : learnt_noise(player));
  }

  /// Flags the actions of `player` that no call has used.
  [[nodiscard]] Mask untried(Index player) const {
    Mask flags = Mask::Constant(space_.actions(player).size(), true);
    const detail::Sites& sites = model(player).sites();
    for (Index j = 0; j < sites.size(); ++j) flags[sites.indices[j * players() + player]] = false;
    return flags;
  }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise(Index player) const {
    return process(player).prior().amplitude() * detail::noise_floor(1);
  }

  // At named profiles.

  [[nodiscard]] double mean(Index player, const Profile& x) const {
    return process(player).mean(model(player).encoding().points({x}))[0];
  }

  [[nodiscard]] double variance(Index player, const Profile& x) const {
    return process(player).variance(model(player).encoding().points({x}))[0];
  }

  [[nodiscard]] Eigen::MatrixXd covariance(Index player, const std::vector<Profile>& at) const {
    return process(player).covariance(model(player).encoding().points(at));
  }

  // Over a line or another grid.

  [[nodiscard]] Eigen::ArrayXd mean(Index player, const Grid& over) const {
    const detail::UtilityModel& source = model(player);
    const Eigen::ArrayXd& kept = players_[player].means;
    return kept.size() > 0 ? picked(kept, over) : source.mean(over);
  }

  [[nodiscard]] Eigen::ArrayXd variance(Index player, const Grid& over) const {
    const detail::UtilityModel& source = model(player);
    const Eigen::ArrayXd& kept = players_[player].variances;
    return kept.size() > 0 ? picked(kept, over) : source.variance(over);
  }

  /// The function x ↦ Cov(u(x), Σ_k weights_k u(profiles_k)) for `player`'s utility u.
  [[nodiscard]] Expansion covariance_with(Index player, const std::vector<Profile>& profiles,
                                          const Eigen::VectorXd& weights) const {
    detail::require(std::ssize(profiles) == weights.size(), "there are ", profiles.size(),
                    " profiles and ", weights.size(), " weights; each profile needs one");
    Expansion function = std::move(model(player).covariance_functions(profiles, weights).front());
    function.player = player;
    return function;
  }

  /// `count` draws of `player`'s utility: exact at the anchors, and interpolated elsewhere.
  [[nodiscard]] std::vector<Expansion> draws(Index player, const std::vector<Profile>& anchors,
                                             Index count, Random& random) const {
    detail::require(!anchors.empty(), "a draw has no anchors; it needs at least one");
    std::vector<Expansion> functions = model(player).draws(anchors, count, random);
    for (Expansion& function : functions) function.player = player;
    return functions;
  }

  [[nodiscard]] Eigen::ArrayXd evaluate(const Expansion& function, const Grid& over) const {
    return model(function.player).evaluate(function, over);
  }

  // Over the whole space. These throw `TooLarge` unless it `is_enumerable`.

  [[nodiscard]] const Grid& grid() const {
    if (!grid_) grid_.emplace(space_);
    return *grid_;
  }

  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const {
    const detail::UtilityModel& source = model(player);
    Eigen::ArrayXd& kept = players_[player].means;
    if (kept.size() == 0) kept = source.mean(grid());
    return kept;
  }

  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const {
    const detail::UtilityModel& source = model(player);
    Eigen::ArrayXd& kept = players_[player].variances;
    if (kept.size() == 0) kept = source.variance(grid());
    return kept;
  }

 private:
  /// An observation this many deviations from its prediction brings the next fit forward.
  static constexpr double some_surprise = 3;
  /// This many cast doubt on the kind of kernel, too.
  static constexpr double great_surprise = 4.5;

  struct Player {
    int fitted_at = 0;
    /// The greatest error of a prediction since the last fit, in deviations.
    double surprise = 0;
    Sample stated_noise{};
    /// Over the whole space; empty until asked for.
    mutable Eigen::ArrayXd means{};
    mutable Eigen::ArrayXd variances{};

    void forget_values() const {
      means.resize(0);
      variances.resize(0);
    }
  };

  [[nodiscard]] const detail::UtilityModel& model(Index player) const {
    static_cast<void>(space_.actions(player));  // checks the number
    return models_[player];
  }

  [[nodiscard]] bool learns() const {
    return options_.standardise || options_.fitting != Fitting::fixed;
  }

  [[nodiscard]] double learnt_noise(Index player) const {
    const Prior<AnyKernel>& prior = process(player).prior();
    return prior.noise_variance * prior.scale * prior.scale;
  }

  void condition(Index i, const Profile& x, double value, std::optional<double> variance) {
    const std::optional<RankOneUpdate> update = models_[i].add(x, value, variance);
    const Player& player = players_[i];
    if (!update || player.variances.size() == 0) return player.forget_values();
    const Eigen::ArrayXd change = models_[i].sum(grid(), update->weights);
    if (player.means.size() > 0) player.means += update->mean_step * change;
    player.variances = (player.variances - update->variance_step * change.square()).max(0.0);
  }

  void fit_player(Index i) {
    Player& player = players_[i];
    if (!learns() || player.fitted_at == observations_) return;
    models_[i].fit(options_, fallback_scale(), player.surprise > great_surprise,
                   random_.stream(observations_).stream(i));
    player.fitted_at = observations_;
    player.surprise = 0;
    player.forget_values();
  }

  /// For a player whose utility has never varied: the scale of the others, in the game's units.
  [[nodiscard]] double fallback_scale() const {
    double spread = 0;
    double level = 0;
    for (const detail::UtilityModel& each : models_) {
      Prior<AnyKernel> prior = each.process().prior();
      prior.standardise(each.process().data(), 0);
      spread = std::max(spread, prior.scale);
      level = std::max(level, std::abs(prior.shift));
    }
    if (spread > 0) return spread;
    return level > 0 ? level : 1;
  }

  /// The entries of `all` that belong to `part`.
  [[nodiscard]] Eigen::ArrayXd picked(const Eigen::ArrayXd& all, const Grid& part) const {
    if (part.is_whole()) return all;
    const Grid::Axis& axis = grid().axes()[part.axes().front().player];
    const Index first = grid().position(part.base()) - part.base().index(axis.player) * axis.stride;
    Eigen::ArrayXd out(part.size());
    for (Index a = 0; a < out.size(); ++a) out[a] = all[first + a * axis.stride];
    return out;
  }

  ProfileSpace space_;
  ModelOptions options_;
  Random random_;
  std::vector<Player> players_;
  std::vector<detail::UtilityModel> models_;
  int observations_ = 0;
  mutable std::optional<Grid> grid_;
};

}  // namespace arise
