#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/model_selection.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/gp/utility_model.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise::detail {

template <KernelChoice K>
std::optional<AnyKernel> given_kernel([[maybe_unused]] const K& kernel) {
  if constexpr (std::same_as<K, DefaultKernel>) {
    return std::nullopt;
  } else {
    return AnyKernel{kernel};
  }
}

/// Feeds simulator calls to the players' models, and fits them. Players of one role share a model,
/// and so do the two of a constant-sum game.
class GameModel {
 public:
  /// A player's utility is `level()` + sign · what their model gives from their seat. Models are
  /// numbered in the order of their first players.
  struct Place {
    Index model;
    Index seat = 0;
    double sign = 1;
  };

  /// Hears that a player's model has changed: by this one rank, or else in any way.
  using Listener = std::function<void(Index, const std::optional<RankOneUpdate>&)>;

  GameModel(ProfileSpace space, const ModelOptions& options, const std::optional<AnyKernel>& kernel,
            std::uint64_t seed)
      : space_{std::move(space)}, options_{options}, random_{seed}, stated_noise_(players()) {
    options_.validate();
    const bool by_role = space_.has_shared_roles();
    require(!by_role || !kernel,
            "players share a role and a kernel is given; shared roles need the default kernel");
    const bool ordered = !kernel && options_.who_bids_more && Encoding::can_order(space_);
    for (Index i = 0; i < players(); ++i) {
      const Encoding view{space_, options_.standardise, {i, ordered, by_role}};
      if (const Index first = space_.first_of_role(i); first < i) {
        const Index shared = places_[first].model;
        places_.push_back({shared, models_[shared].add_seat(view)});
      } else if (space_.is_constant_sum() && i == 1) {
        places_.push_back({0, 0, -1});
      } else {
        places_.push_back({std::ssize(models_)});
        models_.emplace_back(view, kernel ? std::vector{*kernel} : default_starts(view));
      }
    }
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }

  /// Half the sum of a constant-sum game, and otherwise 0.
  [[nodiscard]] double level() const { return half_sum_.mean; }

  [[nodiscard]] const Place& place(Index player) const {
    space_.require_player(player);
    return places_[player];
  }

  [[nodiscard]] const UtilityModel& of(Index player) const { return models_[place(player).model]; }
  [[nodiscard]] const Encoding& encoding(Index player) const {
    return of(player).encoding(place(player).seat);
  }

  void add(const Profile& x, Outcome outcome, const Listener& listener) {
    space_.require_member(x);
    outcome.validate(players());
    ++calls_;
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
      const Place& own = places_[i];
      if (learns()) models_[own.model].compare(own.seat, x, value.mean, variance);
      announce(own.model, models_[own.model].add(own.seat, x, value.mean, variance), listener);
    }
    for (Index i = 0; i < outcome.variances.size(); ++i) stated_noise_[i].add(outcome.variances[i]);
    for (UtilityModel& each : models_) each.catch_up(calls_);
  }

  [[nodiscard]] int calls() const { return calls_; }

  /// Runs `feed`, which adds this many calls to a new model, at the cost of one factorisation.
  void load(int calls, const std::function<void()>& feed) {
    for (UtilityModel& each : models_) each.defer(calls);
    feed();
    for (UtilityModel& each : models_) each.forget_fit();
  }

  void record(Tape& tape) {
    for (UtilityModel& each : models_) tape(each);
  }

  /// Adds a result that equals its prediction.
  void anticipate(const Profile& x, const Listener& listener) {
    space_.require_member(x);
    for (Index i = 0; i < players(); ++i) {
      if (!teaches(x, i)) continue;
      const Place& own = places_[i];
      const double mean = of(i).process().mean(encoding(i).points({x}))[0];
      announce(own.model, models_[own.model].add(own.seat, x, mean, noise_variance(i)), listener);
    }
  }

  void fit(bool only_if_due, const Listener& listener) {
    for (Index m = 0; m < std::ssize(models_) && learns(); ++m) {
      UtilityModel& model = models_[m];
      if (model.is_fitted(calls_) || (only_if_due && !model.fit_is_due(calls_, options_))) continue;
      model.fit(calls_, options_, fallback_scale(), random_.stream(calls_).stream(m));
      announce(m, std::nullopt, listener);
    }
  }

  [[nodiscard]] double noise_variance(Index player) const {
    const UtilityModel& model = of(player);
    const Sample& stated = stated_noise_[player];
    return std::max(model.least_noise(),
                    2 * stated.count > calls_ ? stated.mean : model.learnt_noise());
  }

  [[nodiscard]] Mask untried(Index player) const {
    Mask flags = Mask::Constant(space_.actions(player).size(), true);
    const Sites& sites = of(player).sites();
    for (Index i = 0; i < players(); ++i) {
      if (space_.first_of_role(i) != space_.first_of_role(player)) continue;
      for (Index j = 0; j < sites.size(); ++j) flags[sites.indices[j * players() + i]] = false;
    }
    return flags;
  }

  [[nodiscard]] std::vector<Profile> outliers() const {
    std::vector<Profile> found;
    for (const UtilityModel& each : models_) {
      for (Profile& x : each.outliers()) found.push_back(std::move(x));
    }
    return found;
  }

 private:
  [[nodiscard]] Index players() const { return space_.players(); }

  [[nodiscard]] bool learns() const {
    return options_.standardise || options_.fitting != Fitting::fixed;
  }

  /// Whether `player`'s utility at `x` tells their model something that no earlier player's does.
  [[nodiscard]] bool teaches(const Profile& x, Index player) const {
    return places_[player].sign > 0 && space_.first_twin(x, player) == player;
  }

  /// In a constant-sum game the model learns half the difference.
  void remove_sum(Outcome& outcome) {
    half_sum_.add(outcome.utilities.mean());
    outcome.utilities.array() -= outcome.utilities.mean();
    // The two noises may be one and the same, so halving the difference may not lessen them.
    if (outcome.variances.size() > 0) outcome.variances.setConstant(outcome.variances.mean());
  }

  void announce(Index model, const std::optional<RankOneUpdate>& update,
                const Listener& listener) const {
    for (Index i = 0; i < players(); ++i) {
      if (places_[i].model == model) listener(i, update);
    }
  }

  /// For a player whose utility has never varied: the scale of the others, in the game's units.
  [[nodiscard]] double fallback_scale() const {
    double spread = 0;
    double size = 0;
    for (const UtilityModel& each : models_) {
      Prior<AnyKernel> prior = each.process().prior();
      prior.standardise(each.process().data(), 0);
      spread = std::max(spread, prior.scale);
      size = std::max(size, std::abs(prior.shift));
    }
    if (spread > 0) return spread;
    return size > 0 ? size : 1;
  }

  ProfileSpace space_;
  ModelOptions options_;
  Random random_;
  std::vector<Sample> stated_noise_;
  std::vector<Place> places_;
  std::vector<UtilityModel> models_;
  int calls_ = 0;
  Sample half_sum_;
};

}  // namespace arise::detail
