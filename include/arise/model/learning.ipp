#pragma once

#include <arise/model/posterior.hpp>
#include <arise/model/role_features.hpp>
#include <arise/model/screening.hpp>

// The members of `Posterior` that change it.
namespace arise {

ARISE_DECL Posterior::Posterior(const ProfileSpace& space, const ModelOptions& options,
                                const KernelOrDefault& kernel, std::uint64_t seed)
    : space_{space},
      options_{options},
      random_{seed},
      of_players_(space.players()),
      ranges_(space.players(), {infinity, -infinity}) {
  options_.validate();
  options_.robust =
      options_.robust && options_.fitting != Fitting::fixed && !space_.is_constant_sum();
  const bool by_role = space_.has_shared_roles();
  detail::require(
      !by_role || !kernel.given,
      "players share a role and a kernel is given; shared roles need the default kernel");
  const bool ordered = !kernel.given && options_.who_bids_more &&
                       detail::Encoding::can_order(space_) &&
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
    const detail::Encoding encoding =
        by_role ? detail::role_encoding(space_, options_.standardise, {i, ordered})
                : detail::Encoding{space_, options_.standardise, {i, ordered}};
    of_players_[i].regression = std::ssize(regressions_);
    regressions_.emplace_back(encoding, kernel.given ? std::vector{*kernel.given}
                                                     : detail::default_starts<AnyKernel>(encoding));
  }
}

ARISE_DECL void Posterior::add(const Profile& x, Outcome outcome, std::optional<Seed> seed) {
  space_.require_member(x);
  outcome.validate(players());
  ++calls_;
  profiles_.push_back(x);
  for (Index i = 0; i < players(); ++i) {
    Player& role = of_players_[space_.first_of_role(i)];
    detail::widen(ranges_[space_.first_of_role(i)], outcome.utilities[i]);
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
  for (Regression& each : regressions_) {
    if (!each.awaited || each.fitted_at != calls_) continue;
    if (options_.robust) detail::screen(each.dataset);
    each.rebuild(*std::exchange(each.awaited, std::nullopt), profiles_);
  }
}

ARISE_DECL void Posterior::load(const std::vector<Evaluation>& calls) {
  if (calls.empty()) return;
  for (Regression& each : regressions_) each.awaited = each.process.prior();
  for (const Evaluation& call : calls) add(call.profile, call.outcome, call.seed);
  for (Index r = 0; r < std::ssize(regressions_); ++r) refit(r);
}

ARISE_DECL void Posterior::exclude(const Profile& x) {
  space_.require_member(x);
  infeasible_.push_back(x);
  for (const Player& each : of_players_) each.values.excluded = {};
}

ARISE_DECL void Posterior::anticipate(const Profile& x, std::optional<Seed> seed) {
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
ARISE_DECL void Posterior::learn(Index player, Observations::Site result, bool is_real) {
  const Index number = of_players_[player].regression;
  Regression& own = regressions_[number];
  result.label = own.locate(profiles_, player);
  if (is_real) own.dataset.add(result);
  if (own.awaited || (is_real && !own.dataset.is_ordinary(result))) return;
  follow(number, own.condition(result, profiles_));
}

ARISE_DECL void Posterior::follow(Index regression, const std::optional<RankOneUpdate>& update) {
  for (Index i = 0; i < players(); ++i) {
    if (of_players_[i].regression == regression &&
        !kept(i).follow(regressions_[regression], update, grid_ ? &*grid_ : nullptr, i, sign(i)))
      kept(i) = {};
  }
}

ARISE_DECL bool Posterior::is_fitted() const {
  return std::none_of(regressions_.begin(), regressions_.end(),
                      [&](const Regression& each) { return each.is_fit_due(calls_, 1); });
}

ARISE_DECL void Posterior::fit_after(double growth) {
  for (Index r = 0; r < std::ssize(regressions_) && !options_.is_fixed(); ++r) {
    if (regressions_[r].is_fit_due(calls_, growth)) refit(r);
  }
}

ARISE_DECL void Posterior::refit(Index regression) {
  Regression& own = regressions_[regression];
  if (options_.robust) detail::screen(own.dataset);
  own.rebuild(
      own.fit(options_, detail::fallback_scale(ranges_), random_.stream(calls_).stream(regression)),
      profiles_);
  own.awaited.reset();
  own.fitted_at = calls_;
  follow(regression, std::nullopt);
}

ARISE_DECL void Posterior::Regression::record(Tape& tape) {
  Prior<AnyKernel> prior = process.prior();
  std::vector<double> values;
  for (const Hyperparameter& each : prior.kernel.hyperparameters()) values.push_back(each.value);
  tape.new_row();
  tape(fitted_at, selection.chosen, values, prior.signal_variance, prior.noise_variance,
       prior.shift, prior.scale);
  if (tape.echo(prior.sharing.has_value())) {
    prior.sharing = prior.sharing.value_or(Sharing{});
    tape(prior.sharing->shift, prior.sharing->shape);
  }
  if (!tape.reads() || fitted_at == 0) return;
  prior.kernel = selection.starts.at(selection.chosen);
  prior.kernel.set_hyperparameters(values);
  awaited = std::move(prior);
}

ARISE_DECL void Posterior::record(Tape& tape, const std::vector<Evaluation>& calls) {
  for (Regression& each : regressions_) tape(each);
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

ARISE_DECL void Posterior::negate() {
  direction_ = -direction_;
  for (const Player& each : of_players_) each.values = {};
}

}  // namespace arise
