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
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// What the data say about every player's utility over a profile space, in the user's units.
/// Players of one role share a model, and so do the two of a constant-sum game.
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
      : space_{std::move(space)}, options_{options}, random_{seed} {
    options_.validate();
    if constexpr (std::same_as<K, DefaultKernel>) {
      seat_players(std::nullopt);
    } else {
      seat_players(AnyKernel{kernel});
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
  void add(const Profile& x, Outcome outcome) {
    space_.require_member(x);
    outcome.validate(players());
    ++observations_;
    if (space_.is_constant_sum()) remove_sum(outcome);
    for (Index i = 0; i < players(); ++i) {
      if (!teaches(x, i)) continue;
      // Twins may share their noise, so their mean counts as one result.
      Sample value;
      for (Index j = i; j < players(); ++j) {
        if (space_.first_twin(x, j) == i) value.add(outcome.utilities[j]);
      }
      // Two twins who share a constant sum get exactly half each.
      const std::optional<double> variance =
          space_.is_constant_sum() && value.count == 2 ? 0 : outcome.variance(i);
      if (learns()) models_[players_[i].model].compare(players_[i].seat, x, value.mean, variance);
      condition(i, x, value.mean, variance);
    }
    for (Index i = 0; i < outcome.variances.size(); ++i)
      players_[i].stated_noise.add(outcome.variances[i]);
  }

  /// Shrinks the variances as a call at `x` would, and leaves the means alone.
  void anticipate(const Profile& x) {
    for (Index i = 0; i < players(); ++i) {
      if (teaches(x, i)) condition(i, x, process(i).mean(points(i, {x}))[0], noise_variance(i));
    }
  }

  /// Fits every model to the data so far, unless it already is.
  void fit() {
    for (Index m = 0; m < std::ssize(models_); ++m) fit_model(m);
  }

  /// Fits the models whose data have grown by `refit_growth`, or that an observation surprised.
  void fit_if_due() {
    for (Index m = 0; m < std::ssize(models_); ++m) {
      if (models_[m].fit_is_due(observations_, options_)) fit_model(m);
    }
  }

  /// The noise to expect in the next call: the mean of the stated variances, or else the learnt
  /// one.
  [[nodiscard]] double noise_variance(Index player) const {
    const double learnt = model(player).learnt_noise();
    const Sample& stated = players_[player].stated_noise;
    return std::max(least_noise(player), 2 * stated.count > observations_ ? stated.mean : learnt);
  }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise(Index player) const { return model(player).least_noise(); }

  /// Flags the listed actions of `player` that no call has used.
  [[nodiscard]] Mask untried(Index player) const {
    Mask flags = Mask::Constant(space_.actions(player).size(), true);
    const detail::Sites& sites = model(player).sites();
    for (Index i = 0; i < players(); ++i) {
      if (space_.first_of_role(i) != space_.first_of_role(player)) continue;
      for (Index j = 0; j < sites.size(); ++j) flags[sites.indices[j * players() + i]] = false;
    }
    return flags;
  }

  /// The profiles simulated once whose result lies over four noise deviations from the model.
  [[nodiscard]] std::vector<Profile> outliers() const {
    std::vector<Profile> found;
    for (const detail::UtilityModel& each : models_) {
      for (Profile& x : each.outliers()) found.push_back(std::move(x));
    }
    return found;
  }

  // At named profiles.

  [[nodiscard]] double mean(Index player, const Profile& x) const {
    const double modelled = process(player).mean(points(player, {x}))[0];
    return level_ + players_[player].sign * modelled;
  }

  [[nodiscard]] double variance(Index player, const Profile& x) const {
    return process(player).variance(points(player, {x}))[0];
  }

  [[nodiscard]] Eigen::MatrixXd covariance(Index player, const std::vector<Profile>& at) const {
    return process(player).covariance(points(player, at));
  }

  // Over a line or another grid.

  [[nodiscard]] Eigen::ArrayXd mean(Index player, const Grid& over) const {
    const detail::UtilityModel& source = model(player);
    const Player& each = players_[player];
    if (each.means.size() > 0) return picked(each.means, over);
    return source.evaluate(each.seat, over, each.sign * source.process().weights(),
                           level_ + each.sign * source.process().prior().shift);
  }

  [[nodiscard]] Eigen::ArrayXd variance(Index player, const Grid& over) const {
    const detail::UtilityModel& source = model(player);
    const Player& each = players_[player];
    return each.variances.size() > 0 ? picked(each.variances, over)
                                     : source.variance(each.seat, over);
  }

  /// Between the expected utilities of `player`'s listed actions, where they face these situations.
  [[nodiscard]] Eigen::MatrixXd action_covariance(Index player,
                                                  const std::vector<Term>& faced) const {
    const detail::Encoding& encoding = model(player).encoding(players_[player].seat);
    std::vector<Eigen::MatrixXd> blocks(faced.size());
    std::vector<double> weights(faced.size());
    for (Index k = 0; k < std::ssize(faced); ++k) {
      blocks[k] = encoding.points(Grid::line(space_, faced[k].profile, player), 0,
                                  space_.actions(player).size());
      weights[k] = faced[k].weight;
    }
    return process(player).covariance(blocks, weights);
  }

  // As functions, for `evaluate`.

  /// Each player's mean.
  [[nodiscard]] std::vector<Expansion> mean_functions() const {
    std::vector<Expansion> functions(players());
    for (Index i = 0; i < players(); ++i) functions[i] = as_utility(i, model(i).mean_function());
    return functions;
  }

  /// The function x ↦ Cov(u(x), Σ weight·u(profile)) for `player`'s utility u.
  [[nodiscard]] Expansion covariance_with(Index player, const std::vector<Term>& terms) const {
    std::vector<Profile> profiles(terms.size());
    Eigen::MatrixXd weights(std::ssize(terms), 1);
    for (Index k = 0; k < weights.size(); ++k) {
      profiles[k] = terms[k].profile;
      weights(k) = terms[k].weight;
    }
    const detail::UtilityModel& source = model(player);
    Expansion function =
        std::move(source.covariance_functions(players_[player].seat, profiles, weights).front());
    function.player = player;
    return function;
  }

  /// `count` draws of `player`'s utility: exact at the anchors, and interpolated elsewhere.
  [[nodiscard]] std::vector<Expansion> draws(Index player, const std::vector<Profile>& anchors,
                                             Index count, Random& random) const {
    detail::require(!anchors.empty(), "a draw has no anchors; it needs at least one");
    const detail::UtilityModel& source = model(player);
    std::vector<Expansion> functions = source.draws(players_[player].seat, anchors, count, random);
    for (Expansion& function : functions) function = as_utility(player, std::move(function));
    return functions;
  }

  /// One draw of the whole game, with its declared symmetry.
  [[nodiscard]] std::vector<Expansion> draw(const std::vector<Profile>& anchors,
                                            Random& random) const {
    detail::require(!anchors.empty(), "a draw has no anchors; it needs at least one");
    std::vector<Expansion> drawn(models_.size());
    for (Index m = 0; m < std::ssize(models_); ++m)
      drawn[m] = std::move(models_[m].draws(0, anchors, 1, random).front());
    std::vector<Expansion> functions(players());
    for (Index i = 0; i < players(); ++i) functions[i] = as_utility(i, drawn[players_[i].model]);
    return functions;
  }

  [[nodiscard]] Eigen::ArrayXd evaluate(const Expansion& function, const Grid& over) const {
    const detail::UtilityModel& source = model(function.player);
    return source.evaluate(players_[function.player].seat, function, over);
  }

  // Over the whole space. These throw `TooLarge` unless it `is_enumerable`.

  [[nodiscard]] const Grid& grid() const {
    if (!grid_) grid_.emplace(space_);
    return *grid_;
  }

  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const {
    space_.require_player(player);
    if (players_[player].means.size() == 0) players_[player].means = mean(player, grid());
    return players_[player].means;
  }

  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const {
    space_.require_player(player);
    if (players_[player].variances.size() == 0)
      players_[player].variances = variance(player, grid());
    return players_[player].variances;
  }

 private:
  /// The player's utility is level_ + sign · what their model gives from their seat.
  struct Player {
    Index model;
    Index seat = 0;
    double sign = 1;
    Sample stated_noise{};
    /// Over the whole space; empty until asked for.
    mutable Eigen::ArrayXd means{};
    mutable Eigen::ArrayXd variances{};

    void forget_values() const {
      means.resize(0);
      variances.resize(0);
    }
  };

  void seat_players(const std::optional<AnyKernel>& kernel) {
    const bool by_role = space_.has_shared_roles();
    detail::require(
        !by_role || !kernel,
        "players share a role and a kernel is given; shared roles need the default kernel");
    const bool ordered = !kernel && options_.who_bids_more && detail::Encoding::can_order(space_);
    for (Index i = 0; i < players(); ++i) {
      const detail::Encoding encoding{space_, options_.standardise, {i, ordered, by_role}};
      if (const Index first = space_.first_of_role(i); first < i) {
        const Index shared = players_[first].model;
        players_.push_back({shared, models_[shared].add_seat(encoding)});
      } else if (space_.is_constant_sum() && i == 1) {
        players_.push_back({0, 0, -1});
      } else {
        players_.push_back({std::ssize(models_)});
        models_.emplace_back(encoding,
                             kernel ? std::vector{*kernel} : detail::default_starts(encoding));
      }
    }
  }

  [[nodiscard]] const detail::UtilityModel& model(Index player) const {
    space_.require_player(player);
    return models_[players_[player].model];
  }

  [[nodiscard]] Eigen::MatrixXd points(Index player, const std::vector<Profile>& profiles) const {
    const detail::UtilityModel& source = model(player);
    for (const Profile& x : profiles) space_.require_member(x);
    return source.encoding(players_[player].seat).points(profiles);
  }

  [[nodiscard]] Expansion as_utility(Index player, Expansion function) const {
    function.player = player;
    function.weights *= players_[player].sign;
    function.offset = level_ + players_[player].sign * function.offset;
    return function;
  }

  [[nodiscard]] bool learns() const {
    return options_.standardise || options_.fitting != Fitting::fixed;
  }

  /// Whether `player`'s utility at `x` tells their model something that no earlier player's does.
  [[nodiscard]] bool teaches(const Profile& x, Index player) const {
    return players_[player].sign > 0 && space_.first_twin(x, player) == player;
  }

  /// In a constant-sum game the model learns half the difference, and `level_` is half the sum.
  void remove_sum(Outcome& outcome) {
    half_sum_.add(outcome.utilities.mean());
    outcome.utilities.array() -= outcome.utilities.mean();
    // The two noises may be one and the same, so halving the difference may not lessen them.
    if (outcome.variances.size() > 0) outcome.variances.setConstant(outcome.variances.mean());
    for (const Player& player : players_) player.means += half_sum_.mean - level_;
    level_ = half_sum_.mean;
  }

  void condition(Index i, const Profile& x, double value, std::optional<double> variance) {
    detail::UtilityModel& source = models_[players_[i].model];
    const std::optional<RankOneUpdate> update = source.add(players_[i].seat, x, value, variance);
    for (const Player& player : players_) {
      if (player.model != players_[i].model) continue;
      if (!update || player.variances.size() == 0) {
        player.forget_values();
        continue;
      }
      source.sum(player.seat, grid(), update->weights, [&](Index first, const Run& change) {
        if (player.means.size() > 0)
          detail::add_scaled(&player.means[first], player.sign * update->mean_step, change.data(),
                             change.size());
        auto variances = player.variances.segment(first, change.size());
        variances = (variances - update->variance_step * change.square()).max(0.0);
      });
    }
  }

  void fit_model(Index m) {
    if (!learns() || models_[m].is_fitted(observations_)) return;
    models_[m].fit(observations_, options_, fallback_scale(),
                   random_.stream(observations_).stream(m));
    for (const Player& player : players_) {
      if (player.model == m) player.forget_values();
    }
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
  Sample half_sum_;
  double level_ = 0;
  mutable std::optional<Grid> grid_;
};

}  // namespace arise
