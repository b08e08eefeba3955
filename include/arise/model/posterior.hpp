#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/games/outcome.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/tape.hpp>
#include <arise/surrogate/model_options.hpp>
#include <arise/surrogate/regression.hpp>

namespace arise {
namespace detail {

class Crowd;
class Exclusion;
struct Situations;

/// The function offset + Σ_j weights_j k(x, site_j) of a profile x. A posterior mean, a covariance
/// and a draw all have this form. `Posterior::evaluate` computes one, until the next fit.
struct Expansion {
  Index player = 0;
  std::shared_ptr<const Sites> sites{};
  Eigen::VectorXd weights{};
  double offset = 0;
  /// Or else it is a covariance.
  bool is_utility = false;
};

}  // namespace detail

/// What the data say about every player's utility over a profile space, in the user's units.
/// Players of one role share a Gaussian process, and so do the two of a constant-sum game.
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
  /// Spares `UtilityBounds` a pass over the grid.
  static constexpr bool gives_valid_values = true;

  explicit Posterior(const ProfileSpace& space, const ModelOptions& options = {},
                     const KernelOrDefault& kernel = {}, std::uint64_t seed = 0);

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] const ModelOptions& options() const { return options_; }
  [[nodiscard]] Index players() const { return space_.players(); }
  [[nodiscard]] bool on_fast_path() const;

  /// The regression behind `player`'s utility, with its fitted hyperparameters.
  [[nodiscard]] const GaussianProcess<AnyKernel>& process(Index player) const;

  // Learning.

  /// Conditions on one simulator call.
  void add(const Profile& x, Outcome outcome, std::optional<Seed> seed = std::nullopt);

  /// Takes many calls at once, and fits. That is far cheaper than adding each.
  void load(const std::vector<Evaluation>& calls);

  /// The game has no such profile. It and its surroundings are then worse than any other.
  void exclude(const Profile& x);

  /// Shrinks the variances as a call at `x` would, and leaves the means alone, until the next fit.
  void anticipate(const Profile& x, std::optional<Seed> seed = std::nullopt);

  /// Fits every process to the data so far, unless it already is.
  void fit() { fit_after(1); }

  [[nodiscard]] bool is_fitted() const;

  /// Fits those whose data have grown by `refit_growth`.
  void fit_if_due() { fit_after(options_.refit_growth); }

  /// Writes the last fits, and when the values over the whole space were computed. A new posterior
  /// that reads those, with the same `calls`, is the same to the last bit.
  void record(Tape& tape, const std::vector<Evaluation>& calls = {});

  /// Makes every mean that it gives the negative: a cost in place of a utility.
  void negate();

  /// Turns a mean into a utility: -1 once negated, and otherwise 1.
  [[nodiscard]] double direction() const { return direction_; }

  // The noise and the data.

  /// To expect in the next call: the mean of the stated variances, or else the learnt.
  [[nodiscard]] double noise_variance(Index player) const;

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise(Index player) const;

  /// Flags the listed actions of `player` that no call has used.
  [[nodiscard]] const Mask& untried(Index player) const;

  /// The profiles simulated once whose result is far from what the model or the others suggest.
  [[nodiscard]] std::vector<Profile> outliers() const;

  /// Whether some player's noise has proved to be shared between profiles on one seed.
  [[nodiscard]] bool shares_noise() const;

  // At named profiles.

  [[nodiscard]] double mean(Index player, const Profile& x) const;
  [[nodiscard]] double variance(Index player, const Profile& x) const;

  /// Of the utilities there. Where a profile has one of the `seeds`, a call on it stands in its
  /// place.
  [[nodiscard]] Eigen::MatrixXd covariance(
      Index player, const std::vector<Profile>& at,
      const std::vector<std::optional<Seed>>& seeds = {}) const;

  // Over a line or another grid.

  [[nodiscard]] Eigen::ArrayXd mean(Index player, const Grid& over) const;
  [[nodiscard]] Eigen::ArrayXd variance(Index player, const Grid& over) const;

  /// Between the expected utilities of `player`'s listed actions, where they face these situations.
  [[nodiscard]] Eigen::MatrixXd action_covariance(Index player,
                                                  const std::vector<Term>& faced) const;

  // Against a crowd, whose situations are columns of counts.

  /// A row for each of `player`'s actions, and a column for each situation.
  [[nodiscard]] Eigen::MatrixXd means_against(const detail::Crowd& crowd, Index player,
                                              const Eigen::MatrixXd& counts) const;
  [[nodiscard]] Eigen::MatrixXd action_covariance(const detail::Crowd& crowd, Index player,
                                                  const detail::Situations& faced) const;

  // As functions, for `evaluate`.

  [[nodiscard]] detail::Expansion mean_function(Index player) const;

  /// The function x ↦ Cov(u(x), Σ weight·u(profile)) for `player`'s utility u.
  [[nodiscard]] detail::Expansion covariance_with(Index player,
                                                  const std::vector<Term>& terms) const;

  /// `count` draws of `player`'s utility: exact at the anchors, and interpolated elsewhere.
  [[nodiscard]] std::vector<detail::Expansion> draws(Index player,
                                                     const std::vector<Profile>& anchors,
                                                     Index count, Random& random) const;

  /// One draw of the whole game, with its declared symmetry. The first player of a role has its
  /// function.
  [[nodiscard]] std::vector<detail::Expansion> draw(const std::vector<Profile>& anchors,
                                                    Random& random) const;

  /// As seen by `viewer`, who has the role of the function's player.
  [[nodiscard]] Eigen::ArrayXd evaluate(const detail::Expansion& function, const Grid& over,
                                        std::optional<Index> viewer = std::nullopt) const;

  // Over the whole space. These throw `TooLarge` unless it `is_enumerable`.

  [[nodiscard]] const Grid& grid() const;
  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const;
  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const;

 private:
  struct Regression : detail::Regression<AnyKernel> {
    using detail::Regression<AnyKernel>::Regression;

    /// Set while results only go to the dataset, until there have been `fitted_at` calls.
    std::optional<Prior<AnyKernel>> awaited;

    /// The last fit. A new regression that reads it awaits the calls that the fit had.
    void record(Tape& tape);
  };

  /// Those of the process alone, and more.
  struct Values : detail::GridValues {
    /// After how many calls each was computed afresh.
    std::pair<int, int> computed{};
    /// With what is excluded. These last until the next call.
    struct Excluded {
      std::shared_ptr<const detail::Exclusion> region{};
      Eigen::ArrayXd levels{};
      Eigen::ArrayXd means{};
      Eigen::ArrayXd variances{};
    } excluded{};
  };

  struct Player {
    Index regression = 0;
    Sample stated_noise{};
    /// Kept by the first player of each role.
    Mask untried{};

    mutable Values values{};
  };

  void learn(Index player, Observations::Site result, bool is_real);
  void follow(Index regression, const std::optional<RankOneUpdate>& update);
  void fit_after(double growth);
  void refit(Index regression);
  [[nodiscard]] const Regression& regression(Index player) const;
  [[nodiscard]] Values& kept(Index player) const;

  /// A utility is offset + sign·process. In a constant-sum game, the process is half the
  /// difference.
  [[nodiscard]] double offset() const { return direction_ * half_sum_.mean; }
  [[nodiscard]] double sign(Index player) const;
  [[nodiscard]] Eigen::MatrixXd points(Index player, const std::vector<Profile>& profiles) const;
  [[nodiscard]] detail::Expansion as_utility(Index player, detail::Expansion function) const;

  /// The entries of `all` that belong to `part`.
  [[nodiscard]] Eigen::ArrayXd picked(const Eigen::ArrayXd& all, const Grid& part) const;

  // Where a penalty or infeasibility takes the place of the process, the utility is a known level.

  [[nodiscard]] bool excludes(Index player) const;

  /// Infinity where the process holds. `profiles` are those of the `rows`, or none.
  [[nodiscard]] Eigen::ArrayXd levels(Index player, const Eigen::MatrixXd& rows,
                                      const std::vector<Profile>& profiles) const;

  /// An infeasible profile lies as far below the ordinary results as they are wide.
  [[nodiscard]] double as_mean(Index player, double level) const;

  /// `values` with each excluded one replaced by its level, or else by 0.
  [[nodiscard]] Eigen::ArrayXd with_levels(Index player, const Grid& over, Eigen::ArrayXd values,
                                           bool are_means) const;

  ProfileSpace space_;
  ModelOptions options_;
  Random random_;
  std::vector<Regression> regressions_;
  std::vector<Player> of_players_;
  /// Of the results, kept by the first player of each role.
  std::vector<Interval> ranges_;
  /// Of the calls, real and anticipated.
  std::vector<Profile> profiles_;
  std::vector<Profile> infeasible_;
  int calls_ = 0;
  Sample half_sum_;
  double direction_ = 1;
  mutable std::optional<Grid> grid_;
};

}  // namespace arise

#ifndef ARISE_COMPILED
#include <arise/model/learning.ipp>
#include <arise/model/posterior.ipp>
#endif
