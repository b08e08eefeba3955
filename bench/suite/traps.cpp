#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include <arise/games/payoff_table.hpp>
#include <arise/gp/observations.hpp>

#include "suite/cases.hpp"

namespace bench {
namespace {

using arise::ActionSet;
using arise::FormulaGame;
using arise::Index;
using arise::Outcome;
using arise::Profile;
using arise::ProfileSpace;
using arise::Query;
using arise::Random;
using Eigen::Vector2d;
using Eigen::VectorXd;

/// Unrelated at different profiles, even on one seed.
Random own_noise(const Query& query) { return query.profile.stream(Random{query.seed}); }

/// Unrelated from call to call, as a machine's faults are.
Random machine_noise(std::uint64_t seed, const Query& query) {
  return Random{seed}.stream(query.id);
}

Case with_gaussian_noise(const FormulaGame& game, double epsilon, int budget) {
  const auto simulator = [game](const Query& query) -> Outcome {
    Random random{query.seed};
    return game.simulate(query.profile, random);
  };
  return {game, simulator, {.budget = budget, .epsilon = epsilon}};
}

Case failing_where(Case sound, std::function<bool(const Query&, const Outcome&)> fails) {
  sound.simulator = [honest = sound.simulator, fails = std::move(fails)](const Query& query) {
    Outcome outcome = honest(query);
    if (fails(query, outcome)) throw std::runtime_error{"crashed"};
    return outcome;
  };
  return sound;
}

ProfileSpace both_choose(Index count) {
  std::vector<std::string> names(count);
  for (Index a = 0; a < count; ++a) names[a] = std::string(1, static_cast<char>('a' + a));
  return ProfileSpace::repeated(ActionSet::named(names), 2);
}

ProfileSpace two_firms() { return ProfileSpace::repeated(ActionSet::linspace(0, 1, 21), 2); }

/// Its equilibrium is (0.4, 0.4).
VectorXd profits(const Profile& x) {
  const Eigen::Array2d quantity{x.action(0)[0], x.action(1)[0]};
  return quantity * (1 - quantity - quantity.reverse() / 2);
}

Case clean(std::uint64_t /*seed*/) {
  return with_gaussian_noise({two_firms(), profits, 0.001}, 0.002, 1000);
}

/// One seed adds the same noise to every profile.
Case cancelling(std::uint64_t seed) {
  Case made = clean(seed);
  made.simulator = [](const Query& query) -> Outcome {
    return profits(query.profile) + 0.002 * Random{query.seed}.normals(2);
  };
  return made;
}

/// A call is one match. On one seed, two tactics mostly end alike.
Case sparse(std::uint64_t /*seed*/) {
  const auto chances = [](const Profile& x) -> VectorXd {
    constexpr std::array chance{0.5, 0.45, 0.62};
    return Vector2d{chance.at(x.index(0)), chance.at(x.index(1))};
  };
  const auto simulator = [=](const Query& query) -> Outcome {
    Random random{query.seed};
    VectorXd wins = chances(query.profile);
    for (double& each : wins) each = random.uniform() < each ? 1 : 0;
    return wins;
  };
  return {{both_choose(3), chances, 0}, simulator, {.budget = 3000, .epsilon = 0.1}};
}

/// One far action pays 0.1 more, with 500 times the noise.
Case loud(std::uint64_t seed) {
  const Index pick = Random{seed}.below(10);
  const Index special = pick < 3 ? 1 + pick : 10 + pick;
  const auto mean = [=](const Profile& x) -> VectorXd {
    return Vector2d{x.index(0) == special ? 0.26 : profits(x)[0], profits(x)[1]};
  };
  const auto simulator = [=](const Query& query) -> Outcome {
    const Vector2d noise{query.profile.index(0) == special ? 0.5 : 0.001, 0.001};
    return mean(query.profile) + noise.cwiseProduct(own_noise(query).normals(2));
  };
  return {{two_firms(), mean, 0}, simulator, {.budget = 2000, .epsilon = 0.02}};
}

/// A safe product pays 1, a poor one 0.8, and a risky one `mean` on average.
Case products(double (*risky)(Random&), double mean, double epsilon) {
  const auto pay = [](Index product, double gamble) {
    return std::array{1.0, 0.8, gamble}.at(product);
  };
  const auto truth = [=](const Profile& x) -> VectorXd {
    return Vector2d{pay(x.index(0), mean), pay(x.index(1), mean)};
  };
  const auto simulator = [=](const Query& query) -> Outcome {
    Random random = own_noise(query);
    VectorXd paid = 0.01 * random.normals(2);
    for (Index i = 0; i < 2; ++i) paid[i] += pay(query.profile.index(i), risky(random));
    return paid;
  };
  return {{both_choose(3), truth, 0}, simulator, {.budget = 2000, .epsilon = epsilon}};
}

Case skewed(std::uint64_t /*seed*/) {
  return products([](Random& random) { return 1.5 * std::exp(1.5 * random.normal() - 1.125); }, 1.5,
                  0.1);
}

Case jackpot10(std::uint64_t /*seed*/) {
  return products([](Random& random) { return random.uniform() < 0.1 ? 10.5 : 0.5; }, 1.5, 0.05);
}

Case jackpot50(std::uint64_t /*seed*/) {
  return products([](Random& random) { return random.uniform() < 0.02 ? 30.9 : 0.9; }, 1.5, 0.05);
}

/// The risky product gains 1.5 or loses 0.5, and a loss crashes the simulator.
Case censored(std::uint64_t /*seed*/) {
  return failing_where(
      products([](Random& random) { return random.uniform() < 0.5 ? 1.5 : -0.5; }, 0.5, 0.05),
      [](const Query& /*query*/, const Outcome& outcome) {
        return outcome.utilities.minCoeff() < 0;
      });
}

/// Nine equal actions and one better by twice the target, under noise of twice the target.
Case ties(std::uint64_t seed) {
  Random random{seed};
  const std::array best{random.below(10), random.below(10)};
  const auto mean = [=](const Profile& x) -> VectorXd {
    return Vector2d{x.index(0) == best[0] ? 0.2 : 0, x.index(1) == best[1] ? 0.2 : 0};
  };
  return with_gaussian_noise({both_choose(10), mean, 0.2}, 0.1, 3000);
}

/// One of 1,001 actions pays 0.5 more.
Case spike(std::uint64_t seed) {
  const auto mean = [special = 600 + Random{seed}.below(350)](const Profile& x) -> VectorXd {
    return profits(x) + Vector2d{x.index(0) == special ? 0.5 : 0, 0};
  };
  return with_gaussian_noise(
      {{ActionSet::linspace(0, 1, 1001), two_firms().actions(1)}, mean, 0.001}, 0.005, 15000);
}

/// A continuous payoff that rises to a cliff.
Case cliff(std::uint64_t seed) {
  const auto mean = [edge = 0.5 + 0.4 * Random{seed}.uniform()](const Profile& x) -> VectorXd {
    return Vector2d{x.action(0)[0] < edge ? x.action(0)[0] : 0, profits(x)[1]};
  };
  return with_gaussian_noise({ProfileSpace::repeated(ActionSet::interval(0, 1), 2), mean, 0.001},
                             0.005, 800);
}

/// A random table with one strict equilibrium planted. Four calls in a row fail, once.
Case outage(std::uint64_t seed) {
  Random random{seed};
  Eigen::MatrixXd table = random.normals(72).reshaped(36, 2);
  const Index row = random.below(6);
  const Index column = random.below(6);
  table(6 * row + column, 0) = table(Eigen::seqN(column, 6, 6), 0).maxCoeff() + 0.1;
  table(6 * row + column, 1) = table(Eigen::seqN(6 * row, 6), 1).maxCoeff() + 0.1;
  return failing_where(
      with_gaussian_noise(arise::games::payoff_table(both_choose(6), table, 0.05), 0.1, 1000),
      [first = 12 + random.below(12)](const Query& query, const Outcome& /*outcome*/) {
        return query.id >= first && query.id < first + 4;
      });
}

/// A coin flip a call, and 3% of the calls fail at random. Both actions are equilibria.
Case flaky(std::uint64_t seed) {
  const Case sound{{{both_choose(2).actions(0), both_choose(1).actions(0)},
                    [](const Profile& /*x*/) -> VectorXd { return Vector2d{0.5, 0}; },
                    0},
                   [](const Query& query) -> Outcome {
                     return Vector2d{own_noise(query).uniform() < 0.5 ? 1 : 0, 0};
                   },
                   {.budget = 12'000,
                    .epsilon = 0.1,
                    .verify = arise::Verification{.range = arise::Interval{0, 1}}}};
  return failing_where(sound, [seed](const Query& query, const Outcome& /*outcome*/) {
    return machine_noise(seed, query).uniform() < 0.03;
  });
}

/// Truly symmetric. Staying out pays exactly 0, and entering is noisy.
Case uneven_role(std::uint64_t /*seed*/) {
  const auto entered = [](const Profile& x) -> Eigen::Array2d {
    return {x.index(0) > 0 ? 1 : 0, x.index(1) > 0 ? 1 : 0};
  };
  const auto mean = [=](const Profile& x) -> VectorXd {
    const Eigen::Array2d size{x.action(0)[0], x.action(1)[0]};
    return -entered(x) * (0.1 + 0.2 * size + 0.1 * entered(x).reverse());
  };
  const auto simulator = [=](const Query& query) -> Outcome {
    return mean(query.profile).array() +
           0.05 * entered(query.profile) * own_noise(query).normals(2).array();
  };
  return {{both_choose(4).with_roles({"firm", "firm"}), mean, 0},
          simulator,
          {.budget = 600, .epsilon = 0.05}};
}

Case constant_player(std::uint64_t seed) {
  const auto mean = [](const Profile& x) -> VectorXd { return Vector2d{7, profits(x)[1]}; };
  const auto simulator = [=](const Query& query) -> Outcome {
    return mean(query.profile) + Vector2d{0, 0.001 * own_noise(query).normal()};
  };
  return {{two_firms(), mean, 0}, simulator, clean(seed).options};
}

/// Half the calls are rough, and say so.
Case stated_variances(std::uint64_t seed) {
  Case made = clean(seed);
  made.simulator = [seed](const Query& query) -> Outcome {
    const double noise = machine_noise(seed, query).uniform() < 0.5 ? 0.1 : 1e-4;
    return {profits(query.profile) + noise * own_noise(query).normals(2),
            VectorXd::Constant(2, noise * noise)};
  };
  made.options.known_variances = true;
  return made;
}

Case with_glitches(Case sound, const std::function<bool(const Query&)>& strikes, double nonsense) {
  sound.simulator = [=, honest = sound.simulator](const Query& query) {
    return strikes(query) ? Outcome{Vector2d::Constant(nonsense)} : honest(query);
  };
  return sound;
}

Case bad_result(std::uint64_t seed) {
  return with_glitches(clean(seed), [](const Query& query) { return query.id == 4; }, 1000);
}

Case zeros(std::uint64_t seed) {
  return with_glitches(
      clean(seed), [=](const Query& query) { return machine_noise(seed, query).uniform() < 0.02; },
      0);
}

double total_quantity(const Profile& x) { return x.action(0)[0] + x.action(1)[0]; }

/// Both firms are fined where together they make more than `limit`.
Case fined_above(double limit) {
  const auto fined = [=](const Profile& x) -> VectorXd {
    return total_quantity(x) > limit ? VectorXd::Constant(2, -1e6) : profits(x);
  };
  return with_gaussian_noise({two_firms(), fined, 0.001}, 0.002, 1000);
}

Case penalty(std::uint64_t /*seed*/) { return fined_above(1.41); }

/// The fine keeps them from their equilibrium.
Case binding_penalty(std::uint64_t /*seed*/) { return fined_above(0.61); }

/// One profile in nine is allowed, and only the simulator knows which.
Case infeasible(std::uint64_t seed) {
  const auto allowed = [](const Profile& x) { return total_quantity(x) < 0.41; };
  Case made = clean(seed);
  made.simulator = [=, honest = made.simulator](const Query& query) {
    if (!allowed(query.profile)) throw arise::Infeasible{};
    return honest(query);
  };
  const auto barred = [=](const Profile& x) -> VectorXd {
    return allowed(x) ? profits(x) : VectorXd::Constant(2, -1);
  };
  made.truth = {two_firms(), barred, 0.001};
  return made;
}

/// A call is the mean of some plays, with the variance of that mean as those plays show it.
Case batched(const FormulaGame& truth, std::function<Index(Random&)> size,
             std::function<double(const Profile&, Index, Random&)> play, double epsilon,
             int budget) {
  const auto simulator = [size = std::move(size),
                          play = std::move(play)](const Query& query) -> Outcome {
    Random random = own_noise(query);
    const Index plays = size(random);
    Outcome outcome{Vector2d::Zero(), Vector2d::Zero()};
    for (Index i = 0; i < 2; ++i) {
      arise::Sample batch;
      for (Index k = 0; k < plays; ++k) batch.add(play(query.profile, i, random));
      outcome.utilities[i] = batch.mean;
      outcome.variances[i] = batch.scatter / std::max(batch.count - 1, 1.0) / batch.count;
    }
    return outcome;
  };
  return {truth, simulator, {.budget = budget, .epsilon = epsilon}};
}

/// Each player's utility depends on their own action alone.
FormulaGame paying(std::array<double, 3> first, std::array<double, 3> second) {
  return {both_choose(3),
          [=](const Profile& x) -> VectorXd {
            return Vector2d{first.at(x.index(0)), second.at(x.index(1))};
          },
          0};
}

/// A bid costs 1 and wins 15 one time in ten. A batch with no win claims a variance of 0.
Case tender(std::uint64_t /*seed*/) {
  constexpr std::array means{0.0, -0.3, 0.5};
  const auto play = [=](const Profile& x, Index i, Random& random) {
    const double bid = random.uniform() < 0.1 ? 14 : -1;
    return x.index(i) == 2 ? bid : means.at(x.index(i));
  };
  return batched(paying(means, means), [](Random& /*random*/) { return 20; }, play, 0.2, 3000);
}

/// The best product's daily profit is lognormal, so a poor month also looks like a steady one.
Case skewed_days(std::uint64_t /*seed*/) {
  constexpr std::array means{0.9, 0.6, 1.0};
  const auto play = [=](const Profile& x, Index i, Random& random) {
    const double z = random.normal();
    return x.index(i) == 2 ? std::exp(z - 0.5) : means.at(x.index(i)) + 0.1 * z;
  };
  return batched(paying(means, means), [](Random& /*random*/) { return 30; }, play, 0.08, 3000);
}

/// One to four plays a call. A lone play claims a variance of 0.
Case one_replicate(std::uint64_t /*seed*/) {
  return batched(
      {two_firms(), profits, 0}, [](Random& random) { return 1 + random.below(4); },
      [](const Profile& x, Index i, Random& random) {
        return profits(x)[i] + 0.004 * random.normal();
      },
      0.004, 1500);
}

/// One of 51 quantities may win a contract worth 1, four times in ten.
Case coin(std::uint64_t seed) {
  const auto prize = [special = 32 + Random{seed}.below(16)](const Profile& x) -> Vector2d {
    return {x.index(0) == special ? 1 : 0, 0};
  };
  const auto simulator = [=](const Query& query) -> Outcome {
    Random random = own_noise(query);
    const double wins = random.uniform() < 0.4 ? 1 : 0;
    return profits(query.profile) + wins * prize(query.profile) + 0.001 * random.normals(2);
  };
  return {{ProfileSpace::repeated(ActionSet::linspace(0, 1, 51), 2),
           [=](const Profile& x) -> VectorXd { return profits(x) + 0.4 * prize(x); }, 0},
          simulator,
          {.budget = 1000, .epsilon = 0.005}};
}

/// The first action breaks down one call in ten, by a generator that ignores the seed.
Case half_seeded(std::uint64_t seed) {
  const FormulaGame truth = paying({0, 0.5, 0.8}, {1, 0.5, 0.8});
  const auto simulator = [=](const Query& query) -> Outcome {
    VectorXd paid = truth.utilities(query.profile) + 0.01 * own_noise(query).normals(2);
    if (query.profile.index(0) == 0) paid[0] += machine_noise(seed, query).uniform() < 0.1 ? -9 : 1;
    return paid;
  };
  return {truth, simulator, {.budget = 3000, .epsilon = 0.1}};
}

/// The best action is infeasible in one scenario of ten.
Case sometimes_infeasible(std::uint64_t /*seed*/) {
  const FormulaGame truth = paying({1, 0.8, 1.5}, {1, 0.8, 1.5});
  const auto simulator = [=](const Query& query) -> Outcome {
    Random random = own_noise(query);
    if ((query.profile.index(0) == 2 || query.profile.index(1) == 2) && random.uniform() < 0.1)
      throw arise::Infeasible{};
    return truth.utilities(query.profile) + 0.05 * random.normals(2);
  };
  return {truth, simulator, {.budget = 600, .epsilon = 0.1}};
}

/// One seed in twenty costs both firms 10, whatever they do.
Case bad_days(std::uint64_t /*seed*/) {
  const FormulaGame truth = paying({0.5, 0, -0.2}, {0.5, 0, -0.2});
  const auto simulator = [=](const Query& query) -> Outcome {
    Random random{query.seed};
    const double weather = random.uniform() < 0.05 ? -9.5 : 0.5;
    return (truth.utilities(query.profile) + 0.05 * random.normals(2)).array() + weather;
  };
  return {truth, simulator, {.budget = 1500, .epsilon = 0.2}};
}

/// Every 20 calls, all the payoffs shift by 20 times the noise.
Case drift(std::uint64_t seed) {
  Case made = clean(seed);
  made.options.budget = 1500;
  made.simulator = [honest = made.simulator](const Query& query) -> Outcome {
    return honest(query).utilities.array() + 0.02 * Random(query.id / 20).normal();
  };
  return made;
}

}  // namespace

const std::vector<NamedCase>& traps() {
  static const std::vector<NamedCase> all{{"clean", clean},
                                          {"cancelling", cancelling},
                                          {"sparse", sparse},
                                          {"loud", loud},
                                          {"skewed", skewed},
                                          {"jackpot10", jackpot10},
                                          {"jackpot50", jackpot50},
                                          {"censored", censored},
                                          {"ties", ties},
                                          {"spike", spike},
                                          {"cliff", cliff},
                                          {"outage", outage},
                                          {"flaky", flaky},
                                          {"uneven_role", uneven_role},
                                          {"constant_player", constant_player},
                                          {"stated_variances", stated_variances},
                                          {"bad_result", bad_result},
                                          {"zeros", zeros},
                                          {"penalty", penalty},
                                          {"binding_penalty", binding_penalty},
                                          {"infeasible", infeasible},
                                          {"tender", tender},
                                          {"skewed_days", skewed_days},
                                          {"one_replicate", one_replicate},
                                          {"coin", coin},
                                          {"half_seeded", half_seeded},
                                          {"sometimes_infeasible", sometimes_infeasible},
                                          {"bad_days", bad_days},
                                          {"drift", drift}};
  return all;
}

}  // namespace bench
