#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/arrays.hpp>
#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/encoding.hpp>
#include <arise/gp/expansion.hpp>
#include <arise/gp/game_model.hpp>
#include <arise/gp/model_options.hpp>
#include <arise/gp/outcome.hpp>
#include <arise/gp/utility_model.hpp>
#include <arise/kernels/any_kernel.hpp>
#include <arise/kernels/default_kernel.hpp>
#include <arise/space/grid.hpp>
#include <arise/space/mixed_profile.hpp>
#include <arise/space/profile.hpp>
#include <arise/space/profile_space.hpp>

namespace arise {

/// A profile, with what the simulator returned there.
struct Evaluation {
  Profile profile;
  Outcome outcome;
};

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
  explicit Posterior(const ProfileSpace& space, const ModelOptions& options = {},
                     const K& kernel = {}, std::uint64_t seed = 0)
      : game_{space, options, detail::given_kernel(kernel), seed}, values_(space.players()) {}

  [[nodiscard]] const ProfileSpace& space() const { return game_.space(); }
  [[nodiscard]] Index players() const { return space().players(); }
  [[nodiscard]] bool on_fast_path() const { return model(0).on_fast_path(); }

  /// The regression behind `player`'s utility, with its fitted hyperparameters.
  [[nodiscard]] const GaussianProcess<AnyKernel>& process(Index player) const {
    return model(player).process();
  }

  /// Conditions on one simulator call.
  void add(const Profile& x, Outcome outcome) {
    const double level = game_.level();
    game_.add(x, std::move(outcome), follower());
    if (game_.level() == level) return;
    for (Values& each : values_) each.means += game_.level() - level;
  }

  /// Gives a new posterior many calls at once, and fits it.
  void load(const std::vector<Evaluation>& calls) {
    if (calls.empty()) return;
    game_.load(static_cast<int>(calls.size()), [&] {
      for (const Evaluation& call : calls) add(call.profile, call.outcome);
    });
    fit();
  }

  /// Writes the last fit, and when the values over the whole space were computed. A new posterior
  /// that reads those, with the same `calls`, is the same to the last bit.
  void record(Tape& tape, const std::vector<Evaluation>& calls = {}) {
    tape(game_);
    tape.new_row();
    std::vector<std::pair<int, int>> computed;
    for (const Values& each : values_) computed.push_back(tape.echo(each.computed));
    for (const Evaluation& call : calls) {
      add(call.profile, call.outcome);
      for (Index i = 0; i < players(); ++i) {
        if (computed[i].first == game_.calls()) static_cast<void>(means(i));
        if (computed[i].second == game_.calls()) static_cast<void>(variances(i));
      }
    }
  }

  /// Shrinks the variances as a call at `x` would, and leaves the means alone.
  void anticipate(const Profile& x) { game_.anticipate(x, follower()); }

  /// Fits every model to the data so far, unless it already is.
  void fit() { game_.fit(/*only_if_due=*/false, follower()); }

  /// Fits the models whose data have grown by `refit_growth`, or that an observation surprised.
  void fit_if_due() { game_.fit(/*only_if_due=*/true, follower()); }

  /// The noise to expect in the next call: the mean of the stated variances, or else the learnt.
  [[nodiscard]] double noise_variance(Index player) const { return game_.noise_variance(player); }

  /// The model never treats a call as more exact than this variance.
  [[nodiscard]] double least_noise(Index player) const { return model(player).least_noise(); }

  /// Flags the listed actions of `player` that no call has used.
  [[nodiscard]] Mask untried(Index player) const { return game_.untried(player); }

  /// The profiles simulated once whose result lies over four noise deviations from the model.
  [[nodiscard]] std::vector<Profile> outliers() const { return game_.outliers(); }

  // At named profiles.

  [[nodiscard]] double mean(Index player, const Profile& x) const {
    const double modelled = process(player).mean(points(player, {x}))[0];
    return game_.level() + game_.place(player).sign * modelled;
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
    if (values_[player].means.size() > 0) return picked(values_[player].means, over);
    const double sign = game_.place(player).sign;
    return source.evaluate(seat(player), over, sign * source.process().weights(),
                           game_.level() + sign * source.process().prior().shift);
  }

  [[nodiscard]] Eigen::ArrayXd variance(Index player, const Grid& over) const {
    const detail::UtilityModel& source = model(player);
    if (values_[player].variances.size() > 0) return picked(values_[player].variances, over);
    return source.variance(seat(player), over);
  }

  /// Between the expected utilities of `player`'s listed actions, where they face these situations.
  [[nodiscard]] Eigen::MatrixXd action_covariance(Index player,
                                                  const std::vector<Term>& faced) const {
    const detail::Encoding& encoding = game_.encoding(player);
    std::vector<Eigen::MatrixXd> blocks(faced.size());
    std::vector<double> weights(faced.size());
    for (Index k = 0; k < std::ssize(faced); ++k) {
      blocks[k] = encoding.points(Grid::line(space(), faced[k].profile, player), 0,
                                  space().actions(player).size());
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
        std::move(source.covariance_functions(seat(player), profiles, weights).front());
    function.player = player;
    return function;
  }

  /// `count` draws of `player`'s utility: exact at the anchors, and interpolated elsewhere.
  [[nodiscard]] std::vector<Expansion> draws(Index player, const std::vector<Profile>& anchors,
                                             Index count, Random& random) const {
    detail::require(!anchors.empty(), "a draw has no anchors; it needs at least one");
    const detail::UtilityModel& source = model(player);
    std::vector<Expansion> functions = source.draws(seat(player), anchors, count, random);
    for (Expansion& function : functions) function = as_utility(player, std::move(function));
    return functions;
  }

  /// One draw of the whole game, with its declared symmetry.
  [[nodiscard]] std::vector<Expansion> draw(const std::vector<Profile>& anchors,
                                            Random& random) const {
    detail::require(!anchors.empty(), "a draw has no anchors; it needs at least one");
    std::vector<Expansion> drawn;
    std::vector<Expansion> functions(players());
    for (Index i = 0; i < players(); ++i) {
      const Index shared = game_.place(i).model;
      if (shared == std::ssize(drawn))
        drawn.push_back(std::move(model(i).draws(0, anchors, 1, random).front()));
      functions[i] = as_utility(i, drawn[shared]);
    }
    return functions;
  }

  [[nodiscard]] Eigen::ArrayXd evaluate(const Expansion& function, const Grid& over) const {
    const detail::UtilityModel& source = model(function.player);
    return source.evaluate(seat(function.player), function, over);
  }

  // Over the whole space. These throw `TooLarge` unless it `is_enumerable`.

  [[nodiscard]] const Grid& grid() const {
    if (!grid_) grid_.emplace(space());
    return *grid_;
  }

  [[nodiscard]] const Eigen::ArrayXd& means(Index player) const {
    space().require_player(player);
    Eigen::ArrayXd& kept = values_[player].means;
    if (kept.size() > 0) return kept;
    values_[player].computed.first = game_.calls();
    return kept = mean(player, grid());
  }

  [[nodiscard]] const Eigen::ArrayXd& variances(Index player) const {
    space().require_player(player);
    Eigen::ArrayXd& kept = values_[player].variances;
    if (kept.size() > 0) return kept;
    values_[player].computed.second = game_.calls();
    return kept = variance(player, grid());
  }

 private:
  /// One player's, over the whole space; empty until asked for.
  struct Values {
    Eigen::ArrayXd means{};
    Eigen::ArrayXd variances{};
    /// After how many calls each was computed afresh.
    std::pair<int, int> computed{};
  };

  [[nodiscard]] const detail::UtilityModel& model(Index player) const { return game_.of(player); }
  [[nodiscard]] Index seat(Index player) const { return game_.place(player).seat; }

  [[nodiscard]] Eigen::MatrixXd points(Index player, const std::vector<Profile>& profiles) const {
    for (const Profile& x : profiles) space().require_member(x);
    return game_.encoding(player).points(profiles);
  }

  [[nodiscard]] Expansion as_utility(Index player, Expansion function) const {
    function.player = player;
    function.weights *= game_.place(player).sign;
    function.offset = game_.level() + game_.place(player).sign * function.offset;
    return function;
  }

  [[nodiscard]] detail::GameModel::Listener follower() {
    return [this](Index player, const std::optional<RankOneUpdate>& update) {
      if (update && values_[player].variances.size() > 0) {
        follow(player, *update);
      } else {
        values_[player] = {};
      }
    };
  }

  void follow(Index player, const RankOneUpdate& update) {
    Values& values = values_[player];
    const double mean_step = game_.place(player).sign * update.mean_step;
    model(player).sum(seat(player), grid(), update.weights, [&](Index first, const Run& change) {
      if (values.means.size() > 0)
        detail::add_scaled(&values.means[first], mean_step, change.data(), change.size());
      auto variances = values.variances.segment(first, change.size());
      variances = (variances - update.variance_step * change.square()).max(0.0);
    });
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

  detail::GameModel game_;
  mutable std::vector<Values> values_;
  mutable std::optional<Grid> grid_;
};

}  // namespace arise
