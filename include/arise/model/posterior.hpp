#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/games/outcome.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/model/model_options.hpp>
#include <arise/model/regression.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/tape.hpp>

namespace arise {

/// A profile, with what the simulator returned there.
struct Evaluation {
  Profile profile;
  Outcome outcome;
  /// Calls on one seed may share their noise.
  std::optional<Seed> seed{};
};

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
  explicit Posterior(const ProfileSpace& space, const ModelOptions& options = {},
                     const KernelOrDefault& kernel = {}, std::uint64_t seed = 0)
      : space_{space}, options_{options}, random_{seed}, of_players_(space.players()) {
    make_regressions(kernel.given);
  }

  [[nodiscard]] const ProfileSpace& space() const { return space_; }
  [[nodiscard]] const ModelOptions& options() const { return options_; }
  [[nodiscard]] Index players() const { return space_.players(); }
  [[nodiscard]] bool on_fast_path() const { return regression(0).kernel.is_product(); }

  /// The regression behind `player`'s utility, with its fitted hyperparameters.
  [[nodiscard]] const GaussianProcess<AnyKernel>& process(Index player) const {
    return regression(player).process;
  }

  // Learning; learning.hpp defines these.

  /// Conditions on one simulator call.
  void add(const Profile& x, Outcome outcome, std::optional<Seed> seed = std::nullopt);

  /// Takes many calls at once, and fits. That is far cheaper than adding each.
  void load(const std::vector<Evaluation>& calls);

  /// The game has no such profile. It and its surroundings are then worse than any other.
  void exclude(const Profile& x);

  /// Shrinks the variances as a call at `x` would, and leaves the means alone, until the next fit.
  void anticipate(const Profile& x, std::optional<Seed> seed = std::nullopt);

  /// Fits every process to the data so far, unless it already is.
  void fit();

  /// Fits those whose data have grown by `refit_growth`, or that a result surprised.
  void fit_if_due();

  /// Writes the last fits, and when the values over the whole space were computed. A new posterior
  /// that reads those, with the same `calls`, is the same to the last bit.
  void record(Tape& tape, const std::vector<Evaluation>& calls = {});

  /// Makes every mean that it gives the negative: a cost in place of a utility.
  void negate();

  /// Turns a mean into a utility: -1 once negated, and otherwise 1.
  [[nodiscard]] double direction() const { return direction_; }

  // The noise and the data.

  /// To expect in the next call: the mean of the stated variances, or else the learnt.
  [[nodiscard]] double noise_variance(Index player) const {
    const detail::Regression& own = regression(player);
    const Sample& stated = of_players_[player].stated_noise;
    return std::max(own.least_noise(),
                    2 * stated.count > calls_ ? stated.mean : own.learnt_noise());
  }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise(Index player) const { return regression(player).least_noise(); }

  /// Flags the listed actions of `player` that no call has used.
  [[nodiscard]] const Mask& untried(Index player) const {
    return of_players_[space_.first_of_role(player)].untried;
  }

  /// The profiles simulated once whose result is far from what the model or the others suggest.
  [[nodiscard]] std::vector<Profile> outliers() const {
    std::vector<Profile> found;
    for (const detail::Regression& each : regressions_) {
      for (const Index p : detail::outliers(each))
        found.push_back(profiles_[each.dataset.points[p].call]);
    }
    return found;
  }

  /// Whether some player's noise has proved to be shared between profiles on one seed.
  [[nodiscard]] bool shares_noise() const {
    return std::any_of(regressions_.begin(), regressions_.end(),
                       [](const detail::Regression& each) { return each.process.prior().sharing; });
  }

  // At named profiles.

  [[nodiscard]] double mean(Index player, const Profile& x) const {
    const Eigen::MatrixXd point = points(player, {x});
    const double level = levels(player, point, {x})[0];
    return level < infinity ? as_mean(player, level)
                            : offset() + sign(player) * process(player).mean(point)[0];
  }

  [[nodiscard]] double variance(Index player, const Profile& x) const {
    return std::max(covariance(player, {x})(0, 0), 0.0);
  }

  /// Of the utilities there. Where a profile has one of the `seeds`, a call on it stands in its
  /// place.
  [[nodiscard]] Eigen::MatrixXd covariance(
      Index player, const std::vector<Profile>& at,
      const std::vector<std::optional<Seed>>& seeds = {}) const {
    const Eigen::MatrixXd rows = points(player, at);
    Eigen::MatrixXd out = process(player).covariance(rows, seeds, noise_variance(player));
    const Eigen::ArrayXd known = levels(player, rows, at);
    for (Index k = 0; k < known.size(); ++k) {
      for (Index j = 0; known[k] < infinity && j < known.size(); ++j) out(k, j) = out(j, k) = 0;
    }
    return out;
  }

  // Over a line or another grid.

  [[nodiscard]] Eigen::ArrayXd mean(Index player, const Grid& over) const {
    const Values& values = kept(player);
    return with_levels(
        player, over,
        values.means.size() > 0 ? picked(values.means, over) : smooth_mean(player, over), true);
  }

  [[nodiscard]] Eigen::ArrayXd variance(Index player, const Grid& over) const {
    const Values& values = kept(player);
    return with_levels(player, over,
                       values.variances.size() > 0 ? picked(values.variances, over)
                                                   : smooth_variance(player, over),
                       false);
  }

  /// Between the expected utilities of `player`'s listed actions, where they face these situations.
  [[nodiscard]] Eigen::MatrixXd action_covariance(Index player,
                                                  const std::vector<Term>& faced) const {
    const Index actions = space_.actions(player).size();
    Eigen::MatrixXd rows(actions * std::ssize(faced), regression(player).encoding().dimension());
    Eigen::VectorXd weights(rows.rows());
    for (Index k = 0; k < std::ssize(faced); ++k) {
      const Grid line = Grid::line(space_, faced[k].profile, player);
      rows.middleRows(k * actions, actions) =
          regression(player).encoding().points(line, 0, actions, player);
      weights.segment(k * actions, actions) =
          with_levels(player, line, detail::filled_array(actions, faced[k].weight), false);
    }
    return process(player).covariance_of_sums(rows, weights, actions);
  }

  // Against a crowd, whose situations are columns of counts.

  /// A row for each of `player`'s actions, and a column for each situation.
  [[nodiscard]] Eigen::MatrixXd means_against(const detail::Crowd& crowd, Index player,
                                              const Eigen::MatrixXd& counts) const {
    const Eigen::MatrixXd rows = regression(player).encoding().points(crowd, counts);
    const Eigen::ArrayXd known = levels(player, rows, {});
    const Eigen::VectorXd smooth = process(player).mean(rows);
    Eigen::MatrixXd out(space_.actions(player).size(), counts.cols());
    for (Index k = 0; k < out.size(); ++k)
      out(k) = known[k] < infinity ? as_mean(player, known[k]) : direction_ * smooth[k];
    return out;
  }

  [[nodiscard]] Eigen::MatrixXd action_covariance(const detail::Crowd& crowd, Index player,
                                                  const detail::Situations& faced) const {
    const Index actions = space_.actions(player).size();
    Eigen::VectorXd weights(actions * faced.weights.size());
    for (Index k = 0; k < weights.size(); ++k) weights[k] = faced.weights[k / actions];
    return process(player).covariance_of_sums(
        regression(player).encoding().points(crowd, faced.counts), weights, actions);
  }

  // As functions, for `evaluate`.

  [[nodiscard]] detail::Expansion mean_function(Index player) const {
    return as_utility(player, {.sites = regression(player).sites,
                               .weights = process(player).weights(),
                               .offset = process(player).prior().shift});
  }

  /// The function x ↦ Cov(u(x), Σ weight·u(profile)) for `player`'s utility u.
  [[nodiscard]] detail::Expansion covariance_with(Index player,
                                                  const std::vector<Term>& terms) const {
    std::vector<Profile> profiles(terms.size());
    std::transform(terms.begin(), terms.end(), profiles.begin(),
                   [](const Term& term) { return term.profile; });
    const detail::Sites sites =
        regression(player).sites.with(regression(player).encoding(), profiles, player);
    Eigen::MatrixXd weights = levels(player, sites.points.bottomRows(std::ssize(terms)), profiles);
    for (Index k = 0; k < weights.size(); ++k)
      weights(k) = weights(k) < infinity ? 0 : terms[k].weight;
    detail::Expansion function =
        std::move(detail::covariance_functions(process(player), sites, weights).front());
    function.player = player;
    return function;
  }

  /// `count` draws of `player`'s utility: exact at the anchors, and interpolated elsewhere.
  [[nodiscard]] std::vector<detail::Expansion> draws(Index player,
                                                     const std::vector<Profile>& anchors,
                                                     Index count, Random& random) const {
    const detail::Regression& own = regression(player);
    std::vector<detail::Expansion> functions =
        detail::draws(own.process, own.sites.with(own.encoding(), anchors, player), count, random);
    for (detail::Expansion& function : functions)
      function = as_utility(player, std::move(function));
    return functions;
  }

  /// One draw of the whole game, with its declared symmetry. The first player of a role has its
  /// function.
  [[nodiscard]] std::vector<detail::Expansion> draw(const std::vector<Profile>& anchors,
                                                    Random& random) const {
    std::vector<detail::Expansion> functions(players());
    for (const detail::Regression& each : regressions_) {
      const Index first = each.encoding().view().player;
      const detail::Expansion drawn =
          detail::draws(each.process, each.sites.with(each.encoding(), anchors, first), 1, random)
              .front();
      functions[first] = as_utility(first, drawn);
      if (space_.is_constant_sum()) functions[1] = as_utility(1, drawn);
    }
    return functions;
  }

  /// As seen by `viewer`, who has the role of the function's player.
  [[nodiscard]] Eigen::ArrayXd evaluate(const detail::Expansion& function, const Grid& over,
                                        std::optional<Index> viewer = std::nullopt) const {
    const Index player = viewer.value_or(function.player);
    return with_levels(player, over,
                       sum(player, over, function.sites, function.weights, function.offset),
                       function.is_utility);
  }

  // Over the whole space. These throw `TooLarge` unless it `is_enumerable`.

  [[nodiscard]] const Grid& grid() const {
    if (!grid_) grid_.emplace(space_);
    return *grid_;
  }

  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const {
    Values& values = kept(player);
    if (values.means.size() == 0) {
      values.means = smooth_mean(player, grid());
      values.computed.first = calls_;
    }
    if (!excludes(player)) return values.means;
    if (values.excluded.means.size() == 0) values.excluded.means = mean(player, grid());
    return values.excluded.means;
  }

  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const {
    Values& values = kept(player);
    if (values.variances.size() == 0) {
      values.variances = smooth_variance(player, grid());
      values.computed.second = calls_;
    }
    if (!excludes(player)) return values.variances;
    if (values.excluded.variances.size() == 0) values.excluded.variances = variance(player, grid());
    return values.excluded.variances;
  }

 private:
  /// One player's, over the whole space; each is empty until asked for.
  struct Values {
    /// Of the process alone.
    Eigen::ArrayXd means{};
    Eigen::ArrayXd variances{};
    /// After how many calls each was computed afresh.
    std::pair<int, int> computed{};
    /// With what is excluded. These last until the next call.
    struct Excluded {
      std::optional<detail::Exclusion> region{};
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
    Interval ordinary{infinity, -infinity};
    mutable Values values{};
  };

  void make_regressions(const std::optional<AnyKernel>& kernel);
  void learn(Index player, Observations::Site result, bool is_real);
  void follow(Index regression, const std::optional<RankOneUpdate>& update);
  void refit(Index regression);
  [[nodiscard]] double fallback_scale() const;

  [[nodiscard]] const detail::Regression& regression(Index player) const {
    space_.require_player(player);
    return regressions_[of_players_[player].regression];
  }

  [[nodiscard]] Values& kept(Index player) const {
    space_.require_player(player);
    return of_players_[player].values;
  }

  /// A utility is offset + sign·process. In a constant-sum game, the process is half the
  /// difference.
  [[nodiscard]] double offset() const { return direction_ * half_sum_.mean; }
  [[nodiscard]] double sign(Index player) const {
    return space_.is_constant_sum() && space_.first_of_role(player) == 1 ? -direction_ : direction_;
  }

  [[nodiscard]] Eigen::MatrixXd points(Index player, const std::vector<Profile>& profiles) const {
    for (const Profile& x : profiles) space_.require_member(x);
    return regression(player).encoding().points(profiles, player);
  }

  [[nodiscard]] detail::Expansion as_utility(Index player, detail::Expansion function) const {
    return {player, std::move(function.sites), sign(player) * function.weights,
            offset() + sign(player) * function.offset, true};
  }

  [[nodiscard]] Eigen::ArrayXd sum(Index player, const Grid& over, const detail::Sites& sites,
                                   const Eigen::VectorXd& weights, double start) const {
    Eigen::ArrayXd out(over.size());
    regression(player).kernel.sum(over, player, sites, weights, [&](Index first, const Run& part) {
      out.segment(first, part.size()) = part + start;
    });
    return out;
  }

  [[nodiscard]] Eigen::ArrayXd smooth_mean(Index player, const Grid& over) const {
    const detail::Regression& own = regression(player);
    return sum(player, over, own.sites, sign(player) * own.process.weights(),
               offset() + sign(player) * own.process.prior().shift);
  }

  [[nodiscard]] Eigen::ArrayXd smooth_variance(Index player, const Grid& over) const {
    const detail::Regression& own = regression(player);
    Eigen::ArrayXd out(over.size());
    own.kernel.tiles(
        over, player, own.sites,
        [&](Index first, const Eigen::VectorXd& diagonal, const Eigen::MatrixXd& cross) {
          std::copy_n(own.process.variance_given(diagonal, cross).data(), cross.rows(),
                      &out[first]);
        });
    return out;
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

  // Where a penalty or infeasibility takes the place of the process, the utility is a known level.

  [[nodiscard]] bool excludes(Index player) const {
    return regression(player).dataset.has_hopeless() || !infeasible_.empty() ||
           space_.is_constrained();
  }

  /// Infinity where the process holds. `profiles` are those of the `rows`, or none.
  [[nodiscard]] Eigen::ArrayXd levels(Index player, const Eigen::MatrixXd& rows,
                                      const std::vector<Profile>& profiles) const {
    if (!excludes(player)) return detail::filled_array(rows.rows(), infinity);
    std::optional<detail::Exclusion>& region = kept(player).excluded.region;
    if (!region) region = detail::exclusion_of(regression(player), points(player, infeasible_));
    Eigen::ArrayXd out = region->levels(rows);
    for (Index k = 0; k < std::ssize(profiles); ++k)
      out[k] = space_.is_feasible(profiles[k]) ? out[k] : -infinity;
    return out;
  }

  /// An infeasible profile lies as far below the ordinary results as they are wide.
  [[nodiscard]] double as_mean(Index player, double level) const {
    const Interval& seen = of_players_[space_.first_of_role(player)].ordinary;
    if (level == -infinity) level = seen.width() >= 0 ? seen.lower - seen.width() : 0;
    return direction_ * level;
  }

  /// `values` with each excluded one replaced by its level, or else by 0.
  [[nodiscard]] Eigen::ArrayXd with_levels(Index player, const Grid& over, Eigen::ArrayXd values,
                                           bool are_means) const {
    if (!excludes(player)) return values;
    Eigen::ArrayXd& whole = kept(player).excluded.levels;
    Eigen::ArrayXd known =
        whole.size() > 0
            ? picked(whole, over)
            : (over.feasible())
                  .select(levels(player,
                                 regression(player).encoding().points(over, 0, over.size(), player),
                                 {}),
                          -infinity)
                  .eval();
    if (over.is_whole()) whole = known;
    for (Index k = 0; k < known.size(); ++k) {
      if (known[k] < infinity) values[k] = are_means ? as_mean(player, known[k]) : 0;
    }
    return values;
  }

  ProfileSpace space_;
  ModelOptions options_;
  Random random_;
  std::vector<detail::Regression> regressions_;
  std::vector<Player> of_players_;
  /// Of the calls, real and anticipated.
  std::vector<Profile> profiles_;
  std::vector<Profile> infeasible_;
  int calls_ = 0;
  Sample half_sum_;
  double direction_ = 1;
  mutable std::optional<Grid> grid_;
};

}  // namespace arise

#include <arise/model/learning.hpp>
