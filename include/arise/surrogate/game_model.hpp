#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/games/outcome.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/surrogate/model_options.hpp>
#include <arise/surrogate/regression.hpp>

namespace arise {

/// The paper's model of a game: an independent Gaussian process for each player's utility.
///
///     GameModel model{space, {}, Matern52{0.5, 0.5}};
///     model.add(x, utilities);
///     model.fit_if_due();
///     const Eigen::ArrayXd& mean = model.means(0);  // over model.grid()
///
/// A kernel sees all the players' coordinates in order, and a `PlayerProduct` takes the fast path.
/// Values over the grid are computed when first asked for, and then kept current by rank-one
/// updates. So even const calls on one object must come from one thread at a time.
template <KernelChoice K = DefaultKernel>
class GameModel {
  /// A lambda that captures cannot be assigned, so it is held at one remove.
  using Given = std::conditional_t<std::copyable<K>, K, AnyKernel>;

 public:
  using ProcessKernel = std::conditional_t<std::same_as<K, DefaultKernel>, PlayerProduct, Given>;

  /// Spares `UtilityBounds` a pass over the grid.
  static constexpr bool gives_valid_values = true;

  /// Of the `options`, `who_bids_more`, `shared_seeds` and `robust` are for a `Posterior` alone.
  explicit GameModel(const ProfileSpace& space, const ModelOptions& options = {},
                     const K& kernel = {}, std::uint64_t seed = 0)
      : grid_{space},
        options_{options},
        random_{seed},
        values_(space.players()),
        ranges_(space.players(), {infinity, -infinity}) {
    options.validate();
    for (Index i = 0; i < space.players(); ++i) {
      const detail::Encoding encoding{space, options.standardise, {.player = i}};
      if constexpr (std::same_as<K, DefaultKernel>) {
        regressions_.emplace_back(encoding, detail::default_starts<PlayerProduct>(encoding));
      } else {
        regressions_.emplace_back(encoding, std::vector<Given>(1, kernel));
      }
    }
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] Index players() const { return grid().space().players(); }
  [[nodiscard]] bool on_fast_path() const { return regressions_[0].kernel.is_product(); }

  /// The profiles that have been added, in order.
  [[nodiscard]] const std::vector<Profile>& profiles() const { return profiles_; }

  /// The regression behind `player`'s utility, with its fitted hyperparameters.
  [[nodiscard]] const GaussianProcess<ProcessKernel>& process(Index player) const {
    grid().space().require_player(player);
    return regressions_[player].process;
  }

  /// Conditions on one simulator call.
  void add(const Profile& x, const Outcome& outcome) {
    grid().space().require_member(x);
    outcome.validate(players());
    profiles_.push_back(x);
    for (Index i = 0; i < players(); ++i) {
      detail::Regression<ProcessKernel>& own = regressions_[i];
      const Observations::Site result{.sample = {1, outcome.utilities[i]},
                                      .variance = outcome.variance(i),
                                      .label = own.locate(profiles_, i)};
      detail::widen(ranges_[i], outcome.utilities[i]);
      own.dataset.add(result);

      values_[i].follow(own, own.condition(result, profiles_), &grid_, i);
    }
  }

  /// Fits every process to the data so far, unless it already is.
  void fit() { fit_after(1); }

  /// Fits those whose data have grown by `refit_growth`.
  void fit_if_due() { fit_after(options_.refit_growth); }

  /// Of `player`'s utility at each position of the grid.
  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const {
    grid().space().require_player(player);
    Eigen::ArrayXd& kept = values_[player].means;
    if (kept.size() == 0) kept = regressions_[player].means(grid(), player);
    return kept;
  }

  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const {
    grid().space().require_player(player);
    Eigen::ArrayXd& kept = values_[player].variances;
    if (kept.size() == 0) kept = regressions_[player].variances(grid(), player);
    return kept;
  }

 private:
  void fit_after(double growth) {
    const auto calls = static_cast<int>(profiles_.size());
    for (Index i = 0; i < players() && !options_.is_fixed(); ++i) {
      detail::Regression<ProcessKernel>& own = regressions_[i];
      if (!own.is_fit_due(calls, growth)) continue;
      own.rebuild(
          own.fit(options_, detail::fallback_scale(ranges_), random_.stream(calls).stream(i)),
          profiles_);
      own.fitted_at = calls;
      values_[i] = {};
    }
  }

  Grid grid_;
  ModelOptions options_;
  Random random_;
  std::vector<detail::Regression<ProcessKernel>> regressions_;
  mutable std::vector<detail::GridValues> values_;
  std::vector<Interval> ranges_;
  std::vector<Profile> profiles_;
};

}  // namespace arise
