#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <arise/model/posterior.hpp>
#include <arise/model/role_features.hpp>
#include <arise/model/screening.hpp>

// The members of `Posterior` that read it.
namespace arise {

namespace detail {

/// Cov(f(·), Σ_k w_k f(z_k)) for each column w of `weights`. The z_k are the last of the `sites`,
/// after those of the process.
inline std::vector<Expansion> covariance_functions(const GaussianProcess<AnyKernel>& process,
                                                   Sites sites, const Eigen::MatrixXd& weights) {
  const Eigen::MatrixXd cross = process.against_sites(sites.points.bottomRows(weights.rows()));
  const auto shared = std::make_shared<const Sites>(std::move(sites));
  std::vector<Expansion> functions;
  Eigen::VectorXd against(cross.cols());
  for (Index k = 0; k < weights.cols(); ++k) {
    for (Index j = 0; j < cross.cols(); ++j)
      against[j] = -dot(&cross(0, j), &weights(0, k), weights.rows());
    functions.push_back(
        {.sites = shared,
         .weights = process.prior().amplitude() * joined(process.solve(against), weights.col(k))});
  }
  return functions;
}

/// μ(·) + Cov(f(·), f(Z)) L⁻ᵀ e, where L Lᵀ = Cov(f(Z)) and e is standard normal: an exact draw at
/// the last sites Z, and elsewhere the mean given that draw.
inline std::vector<Expansion> draws(const GaussianProcess<AnyKernel>& process, const Sites& sites,
                                    Index count, Random& random) {
  const Index observed = process.data().size();
  require(sites.size() > observed, "a draw has no anchors; it needs at least one");
  Eigen::MatrixXd root = process.covariance(sites.points.bottomRows(sites.size() - observed));
  root.diagonal().array() +=
      1e-6 * root.diagonal().maxCoeff() + noise_floor(1) * process.prior().amplitude();
  Eigen::MatrixXd weights = filled_matrix(root.rows(), count);
  if (cholesky(root)) {  // else nothing is left to draw but rounding
    for (Index k = 0; k < count; ++k)
      weights.col(k) = solve_upper(root, random.normals(root.rows()));
  }
  std::vector<Expansion> functions = covariance_functions(process, sites, weights);
  for (Expansion& function : functions) {
    function.weights.head(observed) += process.weights();
    function.offset = process.prior().shift;
  }
  return functions;
}

}  // namespace detail

ARISE_DECL bool Posterior::on_fast_path() const { return regression(0).kernel.is_product(); }

ARISE_DECL const GaussianProcess<AnyKernel>& Posterior::process(Index player) const {
  return regression(player).process;
}

ARISE_DECL double Posterior::noise_variance(Index player) const {
  const Regression& own = regression(player);
  const Sample& stated = of_players_[player].stated_noise;
  return std::max(own.least_noise(), 2 * stated.count > calls_ ? stated.mean : own.learnt_noise());
}

ARISE_DECL double Posterior::least_noise(Index player) const {
  return regression(player).least_noise();
}

ARISE_DECL const Mask& Posterior::untried(Index player) const {
  return of_players_[space_.first_of_role(player)].untried;
}

ARISE_DECL std::vector<Profile> Posterior::outliers() const {
  std::vector<Profile> found;
  for (const Regression& each : regressions_) {
    for (const Index p : detail::outliers(each))
      found.push_back(profiles_[each.dataset.points[p].call]);
  }
  return found;
}

ARISE_DECL bool Posterior::shares_noise() const {
  return std::any_of(regressions_.begin(), regressions_.end(),
                     [](const Regression& each) { return each.process.prior().sharing; });
}

ARISE_DECL double Posterior::mean(Index player, const Profile& x) const {
  const Eigen::MatrixXd point = points(player, {x});
  const double level = levels(player, point, {x})[0];
  return level < infinity ? as_mean(player, level)
                          : offset() + sign(player) * process(player).mean(point)[0];
}

ARISE_DECL double Posterior::variance(Index player, const Profile& x) const {
  return std::max(covariance(player, {x})(0, 0), 0.0);
}

ARISE_DECL Eigen::MatrixXd Posterior::covariance(
    Index player, const std::vector<Profile>& at,
    const std::vector<std::optional<Seed>>& seeds) const {
  const Eigen::MatrixXd rows = points(player, at);
  Eigen::MatrixXd out = process(player).covariance(rows, seeds, noise_variance(player));
  const Eigen::ArrayXd known = levels(player, rows, at);
  for (Index k = 0; k < known.size(); ++k) {
    for (Index j = 0; known[k] < infinity && j < known.size(); ++j) out(k, j) = out(j, k) = 0;
  }
  return out;
}

ARISE_DECL Eigen::ArrayXd Posterior::mean(Index player, const Grid& over) const {
  const Values& values = kept(player);
  return with_levels(player, over,
                     values.means.size() > 0
                         ? picked(values.means, over)
                         : regression(player).means(over, player, sign(player), offset()),
                     true);
}

ARISE_DECL Eigen::ArrayXd Posterior::variance(Index player, const Grid& over) const {
  const Values& values = kept(player);
  return with_levels(player, over,
                     values.variances.size() > 0 ? picked(values.variances, over)
                                                 : regression(player).variances(over, player),
                     false);
}

ARISE_DECL Eigen::MatrixXd Posterior::action_covariance(Index player,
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

ARISE_DECL Eigen::MatrixXd Posterior::means_against(const detail::Crowd& crowd, Index player,
                                                    const Eigen::MatrixXd& counts) const {
  const Eigen::MatrixXd rows = detail::points_against(regression(player).encoding(), crowd, counts);
  const Eigen::ArrayXd known = levels(player, rows, {});
  const Eigen::VectorXd smooth = process(player).mean(rows);
  Eigen::MatrixXd out(space_.actions(player).size(), counts.cols());
  for (Index k = 0; k < out.size(); ++k)
    out(k) = known[k] < infinity ? as_mean(player, known[k]) : direction_ * smooth[k];
  return out;
}

ARISE_DECL Eigen::MatrixXd Posterior::action_covariance(const detail::Crowd& crowd, Index player,
                                                        const detail::Situations& faced) const {
  const Index actions = space_.actions(player).size();
  Eigen::VectorXd weights(actions * faced.weights.size());
  for (Index k = 0; k < weights.size(); ++k) weights[k] = faced.weights[k / actions];
  return process(player).covariance_of_sums(
      detail::points_against(regression(player).encoding(), crowd, faced.counts), weights, actions);
}

ARISE_DECL detail::Expansion Posterior::mean_function(Index player) const {
  return as_utility(player, {.sites = regression(player).sites,
                             .weights = process(player).weights(),
                             .offset = process(player).prior().shift});
}

ARISE_DECL detail::Expansion Posterior::covariance_with(Index player,
                                                        const std::vector<Term>& terms) const {
  std::vector<Profile> profiles(terms.size());
  std::transform(terms.begin(), terms.end(), profiles.begin(),
                 [](const Term& term) { return term.profile; });
  detail::Sites sites =
      regression(player).sites->with(regression(player).encoding(), profiles, player);
  Eigen::MatrixXd weights = levels(player, sites.points.bottomRows(std::ssize(terms)), profiles);
  for (Index k = 0; k < weights.size(); ++k)
    weights(k) = weights(k) < infinity ? 0 : terms[k].weight;
  detail::Expansion function =
      std::move(detail::covariance_functions(process(player), std::move(sites), weights).front());
  function.player = player;
  return function;
}

ARISE_DECL std::vector<detail::Expansion> Posterior::draws(Index player,
                                                           const std::vector<Profile>& anchors,
                                                           Index count, Random& random) const {
  const Regression& own = regression(player);
  std::vector<detail::Expansion> functions =
      detail::draws(own.process, own.sites->with(own.encoding(), anchors, player), count, random);
  for (detail::Expansion& function : functions) function = as_utility(player, std::move(function));
  return functions;
}

ARISE_DECL std::vector<detail::Expansion> Posterior::draw(const std::vector<Profile>& anchors,
                                                          Random& random) const {
  std::vector<detail::Expansion> functions(players());
  for (const Regression& each : regressions_) {
    const Index first = each.encoding().view().player;
    const detail::Expansion drawn =
        detail::draws(each.process, each.sites->with(each.encoding(), anchors, first), 1, random)
            .front();
    functions[first] = as_utility(first, drawn);
    if (space_.is_constant_sum()) functions[1] = as_utility(1, drawn);
  }
  return functions;
}

ARISE_DECL Eigen::ArrayXd Posterior::evaluate(const detail::Expansion& function, const Grid& over,
                                              std::optional<Index> viewer) const {
  const Index player = viewer.value_or(function.player);
  return with_levels(player, over,
                     regression(player).kernel.sum(over, player, *function.sites, function.weights,
                                                   function.offset),
                     function.is_utility);
}

ARISE_DECL const Grid& Posterior::grid() const {
  if (!grid_) grid_.emplace(space_);
  return *grid_;
}

ARISE_DECL const Eigen::ArrayXd& Posterior::means(Index player) const {
  Values& values = kept(player);
  if (values.means.size() == 0) {
    values.means = regression(player).means(grid(), player, sign(player), offset());
    values.computed.first = calls_;
  }
  if (!excludes(player)) return values.means;
  if (values.excluded.means.size() == 0) values.excluded.means = mean(player, grid());
  return values.excluded.means;
}

ARISE_DECL const Eigen::ArrayXd& Posterior::variances(Index player) const {
  Values& values = kept(player);
  if (values.variances.size() == 0) {
    values.variances = regression(player).variances(grid(), player);
    values.computed.second = calls_;
  }
  if (!excludes(player)) return values.variances;
  if (values.excluded.variances.size() == 0) values.excluded.variances = variance(player, grid());
  return values.excluded.variances;
}

ARISE_DECL const Posterior::Regression& Posterior::regression(Index player) const {
  space_.require_player(player);
  return regressions_[of_players_[player].regression];
}

ARISE_DECL Posterior::Values& Posterior::kept(Index player) const {
  space_.require_player(player);
  return of_players_[player].values;
}

ARISE_DECL double Posterior::sign(Index player) const {
  return space_.is_constant_sum() && space_.first_of_role(player) == 1 ? -direction_ : direction_;
}

ARISE_DECL Eigen::MatrixXd Posterior::points(Index player,
                                             const std::vector<Profile>& profiles) const {
  for (const Profile& x : profiles) space_.require_member(x);
  return regression(player).encoding().points(profiles, player);
}

ARISE_DECL detail::Expansion Posterior::as_utility(Index player, detail::Expansion function) const {
  return {player, std::move(function.sites), sign(player) * function.weights,
          offset() + sign(player) * function.offset, true};
}

ARISE_DECL Eigen::ArrayXd Posterior::picked(const Eigen::ArrayXd& all, const Grid& part) const {
  if (part.is_whole()) return all;
  const Grid::Axis& axis = grid().axes()[part.axes().front().player];
  const Index first = grid().position(part.base()) - part.base().index(axis.player) * axis.stride;
  Eigen::ArrayXd out(part.size());
  for (Index a = 0; a < out.size(); ++a)
    out[a] = all[first + part.number(part.axes().front(), a) * axis.stride];
  return out;
}

ARISE_DECL bool Posterior::excludes(Index player) const {
  return regression(player).dataset.has_penalties() || !infeasible_.empty() ||
         space_.is_constrained();
}

ARISE_DECL Eigen::ArrayXd Posterior::levels(Index player, const Eigen::MatrixXd& rows,
                                            const std::vector<Profile>& profiles) const {
  if (!excludes(player)) return detail::filled_array(rows.rows(), infinity);
  std::shared_ptr<const detail::Exclusion>& region = kept(player).excluded.region;
  if (!region)
    region = std::make_shared<const detail::Exclusion>(
        detail::exclusion_of(regression(player), points(player, infeasible_)));
  Eigen::ArrayXd out = region->levels(rows);
  for (Index k = 0; k < std::ssize(profiles); ++k)
    out[k] = space_.is_feasible(profiles[k]) ? out[k] : -infinity;
  return out;
}

ARISE_DECL double Posterior::as_mean(Index player, double level) const {
  const Interval& seen = ranges_[space_.first_of_role(player)];
  if (level == -infinity) level = seen.width() >= 0 ? seen.lower - seen.width() : 0;
  return direction_ * level;
}

ARISE_DECL Eigen::ArrayXd Posterior::with_levels(Index player, const Grid& over,
                                                 Eigen::ArrayXd values, bool are_means) const {
  if (!excludes(player)) return values;
  Eigen::ArrayXd& whole = kept(player).excluded.levels;
  Eigen::ArrayXd known =
      whole.size() > 0
          ? picked(whole, over)
          : (over.feasible())
                .select(
                    levels(player,
                           regression(player).encoding().points(over, 0, over.size(), player), {}),
                    -infinity)
                .eval();
  if (over.is_whole()) whole = known;
  for (Index k = 0; k < known.size(); ++k) {
    if (known[k] < infinity) values[k] = are_means ? as_mean(player, known[k]) : 0;
  }
  return values;
}

}  // namespace arise
