// Each bet's error rate, with the true gain exactly at the allowance.

#include "support/testing.hpp"

namespace testing {
namespace {

using detail::Bet;

constexpr double bet_delta = 0.1;

/// Of mean 0.
using NoiseLaw = std::function<double(Random&)>;

NoiseLaw gaussian(double deviation) {
  return [=](Random& random) { return deviation * random.normal(); };
}

double student3(Random& random) {
  return random.normal() / std::sqrt(random.normals(3).squaredNorm() / 3);
}

/// `high` with this chance, and otherwise what balances it.
NoiseLaw two_values(double high, double chance) {
  return [=](Random& random) {
    return random.uniform() < chance ? high : -high * chance / (1 - chance);
  };
}

/// The share of runs in which the wealth ever reaches 1 / δ, when samples are `mean` + noise and
/// the allowance is 0.
double share_that_stand(const Bet& bet, const NoiseLaw& noise, double mean, double side = 1) {
  constexpr int runs = 1500;
  const detail::Hypothesis hypothesis{0, side, -std::log(bet_delta), bet.prediction.reach};
  int stood = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Random random(seed);
    std::vector<detail::Play> plays;
    bool stands = false;
    while (!stands && plays.size() < 40) {
      const double value = mean + noise(random);
      plays.push_back({bet, {value, value}, 1});
      stands = detail::wealth(plays, hypothesis) >= 1 / bet_delta;
    }
    stood += stands ? 1 : 0;
  }
  return static_cast<double>(stood) / runs;
}

/// It expects this slack, a noise of 1 and a reach of 3. A slack near 0 is the right prediction.
Bet bet_of(Bet::Kind kind, double slack) {
  return {kind, {.mean = -slack, .noise = 1, .reach = 3}, slack};
}

/// δ and two standard errors of its estimate.
constexpr double most_errors = bet_delta + 0.016;

}  // namespace

TEST_CASE("the stated bet is fair for noise that is sub-Gaussian within the statement",
          "[statistics]") {
  const Bet bet = bet_of(Bet::Kind::stated_noise, GENERATE(0.05, 0.5, 2.0, 20.0));
  const NoiseLaw uniform = [](Random& random) { return 2 * random.uniform() - 1; };
  for (const NoiseLaw& noise :
       {gaussian(1), gaussian(0.3), uniform, two_values(1, 0.5), two_values(1.8, 0.1)})
    CHECK(share_that_stand(bet, noise, 0) <= most_errors);
}

TEST_CASE("the range bet is fair for any noise in the range, from either side", "[statistics]") {
  const Bet bet = bet_of(Bet::Kind::range, GENERATE(0.05, 0.5, 2.0));
  const double side = GENERATE(1, -1);
  for (const NoiseLaw& noise :
       {two_values(3, 0.5), two_values(3, 0.1), two_values(3, 0.02), two_values(-3, 0.1)})
    CHECK(share_that_stand(bet, noise, 0, side) <= most_errors);
}

TEST_CASE("the close bet is fair for any symmetric noise, and for skew within its reach",
          "[statistics]") {
  const Bet bet = bet_of(Bet::Kind::close, GENERATE(0.05, 0.5, 2.0, 20.0));
  for (const NoiseLaw& noise :
       {gaussian(1), gaussian(20), gaussian(0.05), NoiseLaw{student3}, two_values(50, 0.5)})
    CHECK(share_that_stand(bet, noise, 0) <= most_errors);
  for (const double chance : {0.3, 0.1, 0.02})
    CHECK(share_that_stand(bet, two_values(1 / bet.stake(), chance), 0) <= most_errors);
}

TEST_CASE("the far bet is fair for Gaussian noise of any size", "[statistics]") {
  const Bet bet = bet_of(Bet::Kind::close_and_far, GENERATE(0.05, 1.5, 4.0, 30.0));
  const double side = GENERATE(1, -1);
  for (const double deviation : {0.05, 1.0, 2.0, 4.0, 30.0, 500.0})
    CHECK(share_that_stand(bet, gaussian(deviation), 0, side) <= most_errors);
}

TEST_CASE("every bet wins on a true claim, and none is idle at the allowance", "[statistics]") {
  const auto kind = GENERATE(Bet::Kind::stated_noise, Bet::Kind::range, Bet::Kind::close,
                             Bet::Kind::close_and_far);
  CHECK(share_that_stand(bet_of(kind, 1), two_values(1, 0.5), -1) > 0.99);
  CHECK(share_that_stand(bet_of(kind, 0.5), two_values(1, 0.5), 0) > bet_delta / 4);
}

TEST_CASE("a bet forfeits its winnings to a jump that it did not allow for") {
  const Bet bet = bet_of(Bet::Kind::close_and_far, 4);
  const std::vector<detail::Play> plays(10, {bet, {-4, -4}});
  CHECK(detail::wealth(plays, {0, 1, 3, 3}) > 100);
  CHECK(detail::wealth(plays, {0, 1, 3, 100}) < 1);
}

TEST_CASE("rash bets keep a net loss, and a net win costs later bets nothing") {
  const Bet rash = bet_of(Bet::Kind::close, 0.5);
  const Bet careful = bet_of(Bet::Kind::close, 0.1);
  const auto wealth_after = [&](const std::vector<double>& values) {
    std::vector<detail::Play> plays(values.size(), {rash});
    for (std::size_t k = 0; k < values.size(); ++k) plays[k].value = {values[k], values[k]};
    plays.insert(plays.end(), 20, {careful, {-1, -1}});
    return detail::wealth(plays, {0, 1, 3, 10});
  };
  CHECK_THAT(wealth_after({-2, 1, -2, 1}), near(wealth_after({0, 0, 0, 0})));
  CHECK(wealth_after({-1, 2, -1, 2}) < wealth_after({0, 0, 0, 0}) / 2);
}

}  // namespace testing
