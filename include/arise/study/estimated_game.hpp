#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/search/predicted_game.hpp>
#include <arise/search/prospects.hpp>
#include <arise/solver/solver.hpp>
#include <arise/study/payoff_table.hpp>

namespace arise {

/// A finite game as far as it is known, which costs nothing to query. Nothing in it has been
/// checked.
class EstimatedGame {
 public:
  enum class Source : char { known, samples, samples_and_model, model };

  /// The table must have no gap. With one number a cell and no errors, it is a known game.
  explicit EstimatedGame(const PayoffTable& table, bool minimise = false)
      : sign_{minimise ? -1.0 : 1.0}, game_{means_of(table, sign_)} {
    const auto kept = std::make_shared<const PayoffTable>(table);
    table_ = [kept] { return *kept; };
    const auto is_uncertain = [](const auto& entry) {
      const PayoffTable::Cell& cell = entry.second;
      return cell.calls > 1 || (cell.variances.array() > 0).any();
    };
    if (std::none_of(table.cells().begin(), table.cells().end(), is_uncertain)) return;
    source_ = Source::samples;
    covariance_ = [kept, pooled = table.pooled_variance().value_or(0)](const Eigen::VectorXd& p) {
      return covariance_of(*kept, pooled, p);
    };
  }

  /// A known game, with a row of utilities for each position of `Grid{space}`.
  EstimatedGame(const ProfileSpace& space, const Eigen::MatrixXd& utilities, bool minimise = false)
      : sign_{minimise ? -1.0 : 1.0},
        game_{fitting(space, utilities),
              [&](Index i) -> Eigen::ArrayXd { return sign_ * utilities.col(i); }} {
    table_ = [space, utilities] {
      PayoffTable table{space};
      const Grid grid{space};
      for (Index k = 0; k < grid.size(); ++k) {
        if (!table.cells().contains(PayoffTable::counts_of(table.crowd().counts(grid.profile(k)))))
          table.add(grid.profile(k), utilities.row(k).transpose());
      }
      return table;
    };
  }

  /// The means of a solver's calls if it has enough of most profiles, with its model for the rest.
  /// Otherwise it is all the model's.
  static EstimatedGame of(const AnySolver& solver) {
    const ProfileSpace& space = solver.space();
    require_mixable(space);
    const Options& options = solver.options();
    std::optional<PayoffTable> raw;
    if (space.distinct_size() <= PayoffTable::max_cells) raw.emplace(space);
    std::set<std::pair<Profile, std::optional<Seed>>> seen;
    for (const Call& call : solver.calls()) {
      if (call.outcome && seen.emplace(call.query.profile, call.shared_seed()).second && raw)
        raw->add(call.query.profile,
                 {(options.minimise ? -1 : 1) * call.outcome->utilities, call.outcome->variances});
    }
    detail::require(!seen.empty(), "no simulator call has succeeded, so there is no estimate yet");
    if (raw && space.is_constant_sum() && space.has_shared_roles()) add_even_matches(*raw);
    const auto has_enough = [](const auto& entry) { return is_well_sampled(entry.second); };
    const auto sampled = static_cast<double>(
        raw ? std::count_if(raw->cells().begin(), raw->cells().end(), has_enough) : 0);
    const auto has_no_seed = [](const Call& call) { return call.query.seed >= first_foreign_seed; };
    // A table that was imported with one row a cell is as it was in its file.
    const bool is_whole =
        options.noise ? options.noise == 0.0
                      : raw && !raw->pooled_variance() &&
                            std::all_of(solver.calls().begin(), solver.calls().end(), has_no_seed);
    if (raw && !raw->gap() && (is_whole || sampled == space.distinct_size()))
      return EstimatedGame{*raw, options.minimise};
    auto model = std::make_shared<Posterior>(solver.posterior());
    if (options.minimise) model->negate();
    if (raw && 2 * sampled > space.distinct_size()) {
      EstimatedGame patched{
          with_estimates(*raw, *model, options.minimise ? -1 : 1, is_well_sampled),
          options.minimise};
      patched.source_ = Source::samples_and_model;
      return patched;
    }
    return {std::move(model), std::move(raw), options.minimise};
  }

  [[nodiscard]] const ProfileSpace& space() const { return game_.crowd().space(); }
  [[nodiscard]] Source source() const { return source_; }

  /// In the simulator's own units. Throws `TooLarge` for a game of too many profiles.
  [[nodiscard]] PayoffTable table() const { return table_(); }

  /// What each player expects from `x`: a utility, or a cost.
  [[nodiscard]] Eigen::VectorXd utilities(const MixedProfile& x) const {
    const Eigen::VectorXd p = stacked(x);
    const Eigen::VectorXd paid = game_.utilities()(p);
    Eigen::VectorXd out(space().players());
    for (const detail::Crowd::Role& role : game_.crowd().roles()) {
      for (const Index i : role.members)
        out[i] = sign_ * detail::dot(&p[role.offset], &paid[role.offset], role.actions);
    }
    return out;
  }

  /// What the first player of each role would gain by each action, in their order.
  [[nodiscard]] std::vector<Gain> gains(const MixedProfile& x) const {
    const Eigen::VectorXd p = stacked(x);
    const Eigen::VectorXd gains = game_.crowd().gains(p, game_.utilities()(p));
    const Eigen::MatrixXd spread = covariance(p);
    std::vector<Gain> all;
    for (const detail::Crowd::Role& role : game_.crowd().roles()) {
      Eigen::VectorXd own = detail::filled_vector(p.size());
      own.segment(role.offset, role.actions) = p.segment(role.offset, role.actions);
      const Eigen::VectorXd with_own = detail::multiply(spread, own);
      for (Index a = role.offset; a < role.offset + role.actions; ++a) {
        const double variance = spread(a, a) - 2 * with_own[a] + own.dot(with_own);
        all.push_back({role.first(), space().deviate(x.likeliest(), role.first(), a - role.offset),
                       p[a], gains[a], std::sqrt(std::max(variance, 0.0)),
                       source_ <= Source::samples ? Gain::Source::samples : Gain::Source::model});
      }
    }
    return all;
  }

  // For an analysis. These are of utilities, never of costs.

  [[nodiscard]] const detail::KnownGame& means() const { return game_; }

  /// Of the errors in `means().utilities()(p)`.
  [[nodiscard]] Eigen::MatrixXd covariance(const Eigen::VectorXd& p) const {
    return covariance_ ? covariance_(p) : detail::filled_matrix(p.size(), p.size());
  }

 private:
  EstimatedGame(const std::shared_ptr<const Posterior>& model, std::optional<PayoffTable> raw,
                bool minimise)
      : source_{Source::model},
        sign_{minimise ? -1.0 : 1.0},
        game_{detail::predicted_game({*model})} {
    covariance_ = [model, crowd = game_.crowd()](const Eigen::VectorXd& p) {
      const MixedProfile x{crowd.space(), crowd.strategies(p)};
      Eigen::MatrixXd all = detail::filled_matrix(p.size(), p.size());
      for (const detail::Crowd::Role& role : crowd.roles())
        all.block(role.offset, role.offset, role.actions, role.actions) =
            std::pow(detail::misfit_at(x), 2) *
            detail::prospects(*model, x, role.first()).covariance;
      return all;
    };
    table_ = [model, raw = std::move(raw), sign = sign_] {
      return with_estimates(raw ? *raw : PayoffTable{model->space()}, *model, sign,
                            [](const PayoffTable::Cell&) { return false; });
    };
  }

  [[nodiscard]] Eigen::VectorXd stacked(const MixedProfile& x) const {
    x.require_member(space());
    const detail::Crowd& crowd = game_.crowd();
    detail::require(detail::is_symmetric(space(), x.likeliest()),
                    "the players of one role must act alike");
    return x.strategies().empty() ? crowd.normalised(crowd.counts(x.likeliest()))
                                  : crowd.stacked(x.strategies());
  }

  static const ProfileSpace& fitting(const ProfileSpace& space, const Eigen::MatrixXd& utilities) {
    require_mixable(space);
    detail::require(static_cast<double>(utilities.rows()) == space.size() &&
                        utilities.cols() == space.players(),
                    "the utilities are ", utilities.rows(), " by ", utilities.cols(),
                    "; they need a row for each of ", space.size(),
                    " profiles and a column for each of ", space.players(), " players");
    detail::require(utilities.allFinite(), "a utility is not finite");
    return space;
  }

  static detail::KnownGame means_of(const PayoffTable& table, double sign) {
    if (const std::optional<Profile> gap = table.gap())
      throw InvalidInput{detail::text("the table has no payoffs at the profile ", *gap)};
    return detail::KnownGame::of_profiles(
        table.space(), [&](const Profile& x, Index i) { return sign * table.mean(x, i); });
  }

  /// An action's expected utility has each cell in which it is played, by the chance that the
  /// others make up the rest of that cell.
  static Eigen::MatrixXd covariance_of(const PayoffTable& table, double pooled,
                                       const Eigen::VectorXd& p) {
    Eigen::MatrixXd all = detail::filled_matrix(p.size(), p.size());
    Eigen::VectorXd members(p.size());
    double log_orders = 0;
    for (const detail::Crowd::Role& role : table.crowd().roles()) {
      members.segment(role.offset, role.actions)
          .setConstant(static_cast<double>(role.members.size()));
      log_orders += std::lgamma(members[role.offset] + 1);
    }
    const bool are_opposed = table.has_constant_sum();
    for (const auto& [counts, cell] : table.cells()) {
      Eigen::VectorXd chances(std::ssize(counts));
      for (Index k = 0; k < chances.size(); ++k) {
        double log_chance = log_orders - std::log(members[counts[k].first]);
        for (const auto& [a, count] : counts) {
          const auto others = static_cast<double>(count - (a == counts[k].first ? 1 : 0));
          if (others > 0) log_chance += others * std::log(p[a]) - std::lgamma(others + 1);
        }
        chances[k] = std::exp(log_chance);
      }
      if (chances.sum() == 0) continue;
      Eigen::MatrixXd own = PayoffTable::covariance(cell, pooled);
      if (are_opposed && own.rows() == 2) own(0, 1) = own(1, 0) = -std::sqrt(own(0, 0) * own(1, 1));
      for (Index k = 0; k < own.size(); ++k) {
        const auto [row, column] = std::pair{k % own.rows(), k / own.rows()};
        all(counts[row].first, counts[column].first) += chances[row] * chances[column] * own(k);
      }
    }
    return all;
  }

  /// Two players of one role who act alike get half of their constant sum each, with no call.
  static void add_even_matches(PayoffTable& table) {
    double half = 0;
    for (const auto& [counts, cell] : table.cells())
      half += cell.means.mean() / static_cast<double>(table.cells().size());
    for (Index a = 0; a < table.crowd().size(); ++a) {
      if (!table.cells().contains({{a, 2}})) table.set({{a, 2}}, a, half, 0);
    }
  }

  /// A cell with no calls is implied by a constant sum.
  static bool is_well_sampled(const PayoffTable::Cell& cell) {
    constexpr double enough = 5;
    return cell.calls >= enough || cell.calls == 0;
  }

  /// With the model's estimate in each cell but those that it `keeps`. All keep their calls.
  static PayoffTable with_estimates(const PayoffTable& raw, const Posterior& model, double sign,
                                    bool (*keeps)(const PayoffTable::Cell&)) {
    PayoffTable table = raw;
    const detail::Crowd& crowd = table.crowd();
    for (const detail::Crowd::Role& role : crowd.roles()) {
      const Index i = role.first();
      const Eigen::MatrixXd faced =
          crowd.situations(i, detail::filled_vector(crowd.size(), 1)).counts;
      for (Index s = 0; s < faced.cols(); ++s) {
        const Grid line = Grid::line(table.space(), crowd.seated(faced.col(s), i, 0), i);
        const Eigen::ArrayXd means = model.mean(i, line);
        const Eigen::ArrayXd variances =
            std::pow(detail::misfit_at(line.base()), 2) * model.variance(i, line);
        for (Index a = 0; a < role.actions; ++a) {
          Eigen::VectorXd counts = faced.col(s);
          ++counts[role.offset + a];
          const PayoffTable::Counts key = PayoffTable::counts_of(counts);
          if (raw.cells().contains(key) && keeps(raw.cells().at(key))) continue;
          table.set(key, role.offset + a, sign * means[a], variances[a]);
        }
      }
    }
    return table;
  }

  Source source_ = Source::known;
  double sign_;
  detail::KnownGame game_;
  std::function<Eigen::MatrixXd(const Eigen::VectorXd&)> covariance_;
  std::function<PayoffTable()> table_;
};

constexpr std::string_view name(EstimatedGame::Source source) {
  constexpr std::array names{"known", "samples", "samples_and_model", "model"};
  return names[static_cast<std::size_t>(source)];
}

}  // namespace arise
