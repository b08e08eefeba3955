#pragma once

#include <arise/model/posterior.hpp>

// The members of `Posterior` that change it.
namespace arise {

inline void Posterior::make_regressions(const std::optional<AnyKernel>& kernel) {
  options_.validate();
  options_.robust =
      options_.robust && options_.fitting != Fitting::fixed && !space_.is_constant_sum();
  const bool by_role = space_.has_shared_roles();
  detail::require(
      !by_role || !kernel,
      "players share a role and a kernel is given; shared roles need the default kernel");
  const bool ordered = !kernel && options_.who_bids_more && detail::Encoding::can_order(space_) &&
                       !(detail::is_crowd(space_) && is_mixable(space_));
  // Each role's model has a factor for every role.
  constexpr Index most_roles = 200;
  Index roles = 0;
  for (Index i = 0; i < players(); ++i) roles += space_.first_of_role(i) == i ? 1 : 0;
  detail::require<TooLarge>(roles <= most_roles, "the players have ", roles,
                            " different roles; the limit is ", most_roles,
                            ". Give interchangeable players one role");
  for (Index i = 0; i < players(); ++i) {
    const Index first = space_.first_of_role(i);
    if (first == i && space_.actions(i).is_finite())
      of_players_[i].untried.setConstant(space_.actions(i).size(), true);
    if (first < i || (space_.is_constant_sum() && i == 1)) {
      of_players_[i].regression = of_players_[first < i ? first : 0].regression;
      continue;
    }
    const detail::Encoding encoding{space_, options_.standardise, {i, ordered, by_role}};
    of_players_[i].regression = std::ssize(regressions_);
    regressions_.emplace_back(encoding,
                              kernel ? std::vector{*kernel} : detail::default_starts(encoding));
  }
}

inline void Posterior::add(const Profile& x, Outcome outcome, std::optional<Seed> seed) {
  space_.require_member(x);
  outcome.validate(players());
  ++calls_;
  profiles_.push_back(x);
  for (Index i = 0; i < players(); ++i) {
    Player& role = of_players_[space_.first_of_role(i)];
    detail::widen(role.ordinary, outcome.utilities[i]);
    if (x.index(i) != Profile::no_index) role.untried[x.index(i)] = false;
    of_players_[i].values.excluded = {};
  }
  const double before = offset();
  if (space_.is_constant_sum()) {
    half_sum_.add(outcome.utilities.mean());
    outcome.utilities.array() -= outcome.utilities.mean();
    // The two noises may be one and the same, so halving the difference may not lessen them.
    if (outcome.variances.size() > 0) outcome.variances.setConstant(outcome.variances.mean());
  }
  for (const std::vector<Index>& twins : space_.twins(x)) {
    if (sign(twins[0]) != direction_) continue;
    // Twins may share their noise, so their mean is one result.
    Sample value;
    for (const Index i : twins) value.add(outcome.utilities[i]);
    // Two twins who share a constant sum get exactly half each.
    const std::optional<double> variance =
        space_.is_constant_sum() && value.count == 2 ? 0 : outcome.variance(twins[0]);
    learn(twins[0],
          {.sample = {1, value.mean},
           .variance = variance,
           .seed = options_.shared_seeds ? seed : std::nullopt,
           .players = value.count},
          true);
  }
  for (Index i = 0; i < outcome.variances.size(); ++i)
    of_players_[i].stated_noise.add(outcome.variances[i]);
  for (Index i = 0; i < players() && offset() != before; ++i) kept(i).means += offset() - before;
  for (detail::Regression& each : regressions_) {
    if (each.awaited && each.fitted_at == calls_)
      detail::rebuild(each, *each.awaited, options_, profiles_);
  }
}

inline void Posterior::load(const std::vector<Evaluation>& calls) {
  if (calls.empty()) return;
  for (detail::Regression& each : regressions_) each.awaited = each.process.prior();
  for (const Evaluation& call : calls) add(call.profile, call.outcome, call.seed);
  for (Index r = 0; r < std::ssize(regressions_); ++r) refit(r);
}

inline void Posterior::exclude(const Profile& x) {
  space_.require_member(x);
  infeasible_.push_back(x);
  for (const Player& each : of_players_) each.values.excluded = {};
}

inline void Posterior::anticipate(const Profile& x, std::optional<Seed> seed) {
  space_.require_member(x);
  profiles_.push_back(x);
  for (const std::vector<Index>& twins : space_.twins(x)) {
    const Index i = twins[0];
    if (sign(i) != direction_) continue;
    const double expected =
        process(i).predict(regression(i).encoding().points({x}, i).row(0), seed, noise_variance(i));
    learn(i,
          {.sample = {1, expected},
           .variance = noise_variance(i),
           .seed = seed,
           .players = static_cast<double>(twins.size())},
          false);
  }
  for (Index i = 0; i < players(); ++i) {
    if (x.index(i) != Profile::no_index)
      of_players_[space_.first_of_role(i)].untried[x.index(i)] = false;
    kept(i).excluded.variances.resize(0);
  }
}

/// `result` is `player`'s, at the last of the profiles.
inline void Posterior::learn(Index player, Observations::Site result, bool is_real) {
  const Index number = of_players_[player].regression;
  detail::Regression& own = regressions_[number];
  const Eigen::MatrixXd point = own.encoding().points({profiles_.back()}, player);
  result.label = own.dataset.locate(point.row(0), std::ssize(profiles_) - 1);
  if (is_real) own.dataset.add(result);
  if (own.awaited) return;
  if (is_real && !own.dataset.is_ordinary(result)) {
    // A wild high value may be the confirmation of a spike.
    if (own.dataset.points[result.label].high.count > 1) own.surprise = infinity;
    return;
  }
  if (is_real) {
    const double noise =
        result.variance.value_or(own.dataset.points[result.label].loudness * own.learnt_noise());
    const double spread = std::sqrt(own.process.variance(point)[0] + noise + own.least_noise());
    own.surprise =
        std::max(own.surprise, std::abs(result.sample.mean - own.process.mean(point)[0]) / spread);
  }
  follow(number, detail::condition(own, result, profiles_));
}

/// Keeps the values over the whole space in step with a change of one rank, or else forgets them.
inline void Posterior::follow(Index regression, const std::optional<RankOneUpdate>& update) {
  const detail::Regression& own = regressions_[regression];
  for (Index i = 0; i < players(); ++i) {
    if (of_players_[i].regression != regression) continue;
    Values& values = of_players_[i].values;
    if (!update || values.variances.size() == 0) {
      values = {};
      continue;
    }
    const double mean_step = sign(i) * update->mean_step;
    own.kernel.sum(grid(), i, own.sites, update->weights, [&](Index first, const Run& change) {
      if (values.means.size() > 0)
        detail::add_scaled(&values.means[first], mean_step, change.data(), change.size());
      auto variances = values.variances.segment(first, change.size());
      variances = (variances - update->variance_step * change.square()).max(0.0);
    });
  }
}

inline void Posterior::fit() {
  if (!options_.standardise && options_.fitting == Fitting::fixed) return;
  for (Index r = 0; r < std::ssize(regressions_); ++r) {
    if (regressions_[r].fitted_at < calls_) refit(r);
  }
}

inline void Posterior::fit_if_due() {
  if (!options_.standardise && options_.fitting == Fitting::fixed) return;
  // Each player of a role is another chance to be surprised.
  const double threshold = space_.has_shared_roles() ? detail::FitTuning::great_surprise
                                                     : detail::FitTuning::some_surprise;
  for (Index r = 0; r < std::ssize(regressions_); ++r) {
    const detail::Regression& each = regressions_[r];
    const double growth = static_cast<double>(calls_) / std::max(each.fitted_at, 1);
    // A fit goes over all the data, so in a long run even a surprise waits for a little more.
    const bool is_surprised =
        each.surprise > threshold &&
        (calls_ < detail::FitTuning::most_sites || growth >= std::sqrt(options_.refit_growth));
    if (each.fitted_at < calls_ &&
        (is_surprised || calls_ >= options_.refit_growth * each.fitted_at))
      refit(r);
  }
}

inline void Posterior::refit(Index regression) {
  detail::Regression& own = regressions_[regression];
  const Random random = random_.stream(calls_).stream(regression);
  Prior<AnyKernel> prior = own.process.prior();
  const bool is_first = own.fitted_at == 0;
  if (options_.robust) own.dataset.screen(own.learnt_noise());
  const Observations sample = detail::fitting_sample(
      own.dataset, own.process, is_first || space_.has_shared_roles(), random.stream(0));
  if (options_.standardise) prior.standardise(sample, fallback_scale());
  if (options_.fitting != Fitting::fixed)
    prior = own.selection.fit(prior, sample, options_,
                              is_first || own.surprise > detail::FitTuning::great_surprise, random);
  own.fitted_at = calls_;
  detail::rebuild(own, std::move(prior), options_, profiles_);
  follow(regression, std::nullopt);
}

/// For a player whose utility has never varied: the scale of the others, in the game's units.
inline double Posterior::fallback_scale() const {
  double spread = 0;
  double size = 0;
  for (const Player& each : of_players_) {
    spread = std::max(spread, each.ordinary.width() / 4);
    size = std::max(size, each.ordinary.width() >= 0 ? std::abs(each.ordinary.upper) : 0);
  }
  if (spread > 0) return spread;
  return size > 0 ? size : 1;
}

inline void Posterior::record(Tape& tape, const std::vector<Evaluation>& calls) {
  for (detail::Regression& each : regressions_) tape(each);
  tape.new_row();
  std::vector<std::pair<int, int>> computed;
  for (Index i = 0; i < players() && is_enumerable(space_); ++i)
    computed.push_back(tape.echo(kept(i).computed));
  for (const Evaluation& call : calls) {
    add(call.profile, call.outcome, call.seed);
    for (Index i = 0; i < std::ssize(computed); ++i) {
      if (computed[i].first == calls_) static_cast<void>(means(i));
      if (computed[i].second == calls_) static_cast<void>(variances(i));
    }
  }
}

inline void Posterior::negate() {
  direction_ = -direction_;
  for (const Player& each : of_players_) each.values = {};
}

}  // namespace arise
