#pragma once

#include <cmath>
#include <exception>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include <arise/core/ranking.hpp>
#include <arise/core/returned.hpp>
#include <arise/games/game.hpp>
#include <arise/paper/arise_rule.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>
#include <arise/surrogate/game_model.hpp>
#include <arise/surrogate/initial_design.hpp>

namespace arise {

/// Algorithm 1 of Han, Zhang and Chen (UAI 2024) on a game, a round at a time or all at once.
///
///     Arise search{games::saddle(), {.budget = 100}};
///     Result result = search.run();
///
/// It takes the options `budget`, `initial`, `seed`, `noise`, `minimise`, `range`, `model` and
/// `observer`. As in the paper, each player has a model of their own, whatever symmetry the space
/// declares.
template <Game G, KernelChoice K = DefaultKernel>
class Arise {
 public:
  explicit Arise(G game, const Options& options = {}, const K& kernel = {}, AriseRule rule = {})
      : game_{std::move(game)},
        options_{accepted(options, game_.space())},
        rule_{std::move(rule)},
        model_{game_.space(), options.model, kernel, options.seed},
        design_{initial_design(space(),
                               options.initial.value_or(detail::usual_design_size(space())),
                               Random{options.seed}.stream(detail::design_stream))} {}

  Arise(G game, const Options& options, AriseRule rule)
      : Arise{std::move(game), options, K{}, std::move(rule)} {}

  /// The rounds that are left, and then the answer.
  Result run() {
    while (step()) {  // line 2
    }
    return result();
  }

  /// One simulator call: of the initial design, or else of a round. False once the run is over.
  bool step() {
    if (stop() != Stop::running) return false;
    if (calls() < std::ssize(design_)) {
      observe(design_[calls()]);  // line 1
      return true;
    }
    model_.fit_if_due();  // line 3
    const UtilityBounds utilities = rule_.bounds(model_);
    const Mask region = rule_.region(grid(), utilities);                     // line 4
    const Profile x = best_unknown(acquisition(grid(), utilities, region));  // line 5
    observe(x);                                                              // line 6
    return true;
  }

  /// The answer so far. It costs a fit, and does not change the rounds to come.
  [[nodiscard]] Result result() const {
    if (calls() == 0) return {};
    GameModel<K> model = model_;
    model.fit();
    const LossBounds loss = rule_.last_bounds(grid(), model);
    // The least lower bound of all lies in the region, which is one of its sublevel sets.
    return result_at(argmin(loss.lower), loss, model);  // line 8
  }

  [[nodiscard]] const G& game() const { return game_; }
  /// Of the utilities, which are the negatives of any costs.
  [[nodiscard]] const GameModel<K>& model() const { return model_; }

 private:
  static constexpr const char* way_out = "solve(game, options, AriseRule{})";

  static Options accepted(Options options, const ProfileSpace& space) {
    options.validate();
    for (const auto& [is_set, what] :
         {std::pair{options.checks() || options.equilibria, "a target"},
          {options.jobs > 1, "several jobs"},
          {!options.warm_start.empty(), "a warm start"},
          {space.is_constrained(), "infeasible profiles"}})
      detail::require(!is_set, "Arise has only the paper's options; for ", what, " use ", way_out);
    detail::require(space.size() < infinity,
                    "Arise lists every profile; for continuous actions use solve(game, options)");
    if (options.budget == Options::automatic) options.budget = Options::without_target;
    return options;
  }

  [[nodiscard]] const Grid& grid() const { return model_.grid(); }
  [[nodiscard]] const ProfileSpace& space() const { return grid().space(); }
  [[nodiscard]] int calls() const { return static_cast<int>(model_.profiles().size()); }

  [[nodiscard]] Stop stop() const {
    if (options_.noise == 0.0 && std::ssize(simulated_) == grid().size()) return Stop::exhausted;
    if (calls() >= options_.budget) return Stop::budget_spent;
    return is_interrupted_ ? Stop::interrupted : Stop::running;
  }

  /// An exact simulator would only repeat itself. Once it has covered the region, the least certain
  /// profile is next.
  [[nodiscard]] Profile best_unknown(Eigen::ArrayXd score) const {
    if (options_.noise != 0.0) return grid().profile(argmax(score));
    Eigen::ArrayXd doubt = model_.variances(0);
    for (const Index k : simulated_) score[k] = doubt[k] = -infinity;
    return grid().profile(argmax(score.maxCoeff() > -infinity ? score : doubt));
  }

  /// Simulates `x`, and adds the result to the data. If that throws, nothing has changed.
  void observe(const Profile& x) {
    const Query query{
        calls(), x,
        detail::draw_seed(Random{options_.seed}.stream(detail::seed_stream).stream(calls()))};
    const Reply reply{Reply::Status::done, simulate(query)};
    reply.outcome->validate(model_.players());
    options_.require_in_range(reply.outcome->utilities);
    model_.add(x, *options_.as_utilities(reply).outcome);
    simulated_.insert(grid().position(x));
    if (options_.observer)
      is_interrupted_ =
          options_.observer({query, reply.outcome, reply.error, calls(),
                             [this] { return result(); }, reply.status}) == Next::stop;
  }

  [[nodiscard]] Outcome simulate(const Query& query) const try {
    Random noise{query.seed};
    detail::require_evaluated<decltype(game_.simulate(query.profile, noise))>();
    return game_.simulate(query.profile, noise);
  } catch (const std::exception& error) {
    std::throw_with_nested(std::runtime_error{detail::text(
        "call ", query.id, " failed: ", error.what(), "; to go on past such calls use ", way_out)});
  }

  [[nodiscard]] Result result_at(Index position, const LossBounds& loss,
                                 const GameModel<K>& model) const {
    Result out{.profile = grid().profile(position),
               .evaluations = calls(),
               .stop = stop(),
               .model_loss = {std::max(loss.lower[position], 0.0), loss.upper[position]},
               .unsimulated_deviations = space().deviation_count(),
               .region = AriseRule::summary(loss)};
    if (calls() < std::ssize(design_)) out.model_loss = {0, infinity};
    out.model_sees_no_pure_equilibrium = out.region->no_equilibrium;
    for (const Index k : simulated_)
      out.unsimulated_deviations -= detail::deviator(out.profile, grid().profile(k)) ? 1 : 0;
    for (Index i = 0; i < model.players(); ++i) {
      out.players.push_back(
          {.utility = (options_.minimise ? -1 : 1) * model.means(i)[position],
           .standard_error = std::sqrt(model.variances(i)[position]),
           .noise = options_.noise.value_or(std::sqrt(model.process(i).prior().noise()))});
    }
    return out;
  }

  G game_;
  Options options_;
  AriseRule rule_;
  GameModel<K> model_;
  std::vector<Profile> design_;
  /// Their positions in the grid.
  std::set<Index> simulated_;
  bool is_interrupted_ = false;
};

}  // namespace arise
