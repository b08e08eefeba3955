// The bet's theorem, part by part. A claim is "wrong" if it stands at the true mean.

#include <numbers>

#include "support/testing.hpp"

namespace testing {
namespace {

using detail::Bet;

constexpr double bet_level = 0.05;
constexpr int bet_runs = 2000;
/// Two standard errors of a share near α.
constexpr double chance_margin = 0.01;

/// One sample, with its `spread`.
using Law = std::function<std::pair<double, double>(Random&)>;

Law gaussian(double deviation) {
  return [=](Random& random) { return std::pair{deviation * random.normal(), deviation}; };
}

/// Of mean 0: `high` with this chance, and otherwise what balances it.
Law two_values(double high, double chance) {
  return [=](Random& random) {
    return std::pair{random.uniform() < chance ? high : -high * chance / (1 - chance),
                     std::abs(high)};
  };
}

std::pair<double, double> student3(Random& random) {
  return {random.normal() / std::sqrt(random.normals(3).squaredNorm() / 3), 0};
}

std::pair<double, double> lognormal(Random& random) { return {std::exp(random.normal()), 0}; }

/// The share of runs in which the wealth at θ reaches 1 / α at any time from sample `fewest` to 80.
double share_that_stand(const Bet& empty, const Law& law, double theta, int fewest = 1,
                        double side = 1) {
  int stood = 0;
  for (int seed = 0; seed < bet_runs; ++seed) {
    Random random(seed);
    Bet bet = empty;
    bool stands = false;
    while (!stands && bet.count() < 80) {
      const auto [value, spread] = law(random);
      bet.add({value, value}, spread);
      stands = bet.count() >= fewest && bet.wealth(theta, side) >= 1 / bet_level;
    }
    stood += stands ? 1 : 0;
  }
  return static_cast<double>(stood) / bet_runs;
}

Bet unstated(double unit) { return {Assumption::no_rare_jump, unit}; }

}  // namespace

TEST_CASE("for symmetric noise of any size, a bet is wrong with a chance of at most alpha",
          "[statistics]") {
  const Bet bet = unstated(GENERATE(0.02, 1.0));
  const double side = GENERATE(1, -1);
  for (const Law& law : {gaussian(0.1), gaussian(30), Law{student3}, two_values(2, 0.5)})
    CHECK(share_that_stand(bet, law, 0, 1, side) <= bet_level + chance_margin);
  CHECK(share_that_stand(bet, gaussian(1), 0, 1, side) > bet_level / 10);
  CHECK(share_that_stand(bet, gaussian(1), side, 1, side) > 0.99);
}

TEST_CASE("for any noise, a bet adds only the chance of never seeing its highest values",
          "[statistics]") {
  const double rare = GENERATE(0.4, 0.1);
  const int fewest = GENERATE(6, 29);
  CAPTURE(rare, fewest);
  const double unseen = std::pow(1 - rare, fewest);
  const double wrong = share_that_stand(unstated(0.5), two_values(10, rare), 0, fewest);
  CHECK(wrong <= bet_level + unseen + 2 * chance_margin);
  CHECK(wrong >= 0.8 * unseen);
  CHECK(share_that_stand(unstated(0.5), two_values(10, rare), 7, fewest) > 0.99);
}

TEST_CASE("for lognormal noise, the theorem holds for the capped mean and not for the whole",
          "[statistics]") {
  // With Φ(z) = 0.9, E min(X, e^z) = √e·Φ(z - 1) + 0.1·e^z.
  const double z = 1.2815515655;
  const double capped =
      std::exp(0.5) * std::erfc((1 - z) / std::numbers::sqrt2) / 2 + 0.1 * std::exp(z);
  const Bet bet = unstated(1);
  CHECK(share_that_stand(bet, lognormal, capped, 29) <= bet_level + std::pow(0.9, 29));
  const double after_six = share_that_stand(bet, lognormal, std::exp(0.5), 6);
  const double after_thirty = share_that_stand(bet, lognormal, std::exp(0.5), 30);
  CAPTURE(after_six, after_thirty);
  CHECK((after_six > bet_level && after_six < 0.25));
  CHECK(after_thirty < 0.1);
}

TEST_CASE("the samples that a rare outcome needs match their closed form") {
  CHECK(detail::samples_to_see(0.1, 0.05) == 29);
  CHECK(detail::samples_to_see(0.02, 0.05) == 149);
  CHECK_THAT(detail::rarest_seen(6, 0.05), near(0.393, 1e-3));
}

TEST_CASE("a stated noise makes the bet fair, even if calls differ in it", "[statistics]") {
  const Bet bet{Assumption::stated_noise, 1};
  const Law uneven = [](Random& random) {
    return gaussian(random.uniform() < 0.5 ? 100 : 1)(random);
  };
  for (const Law& law : {gaussian(1), two_values(1, 0.5), uneven})
    CHECK(share_that_stand(bet, law, 0) <= bet_level + chance_margin);
  CHECK(share_that_stand(bet, gaussian(1), 0) > bet_level / 10);
  CHECK(share_that_stand(bet, uneven, 1.5) > 0.9);
}

TEST_CASE("a stated range makes the bet fair for any noise within it", "[statistics]") {
  const Bet bet{Assumption::range, 1};
  const double side = GENERATE(1, -1);
  for (const double chance : {0.5, 0.1, 0.02})
    CHECK(share_that_stand(bet, two_values(3 * side, chance), 0, 1, side) <=
          bet_level + chance_margin);
  CHECK(share_that_stand(bet, two_values(3 * side, 0.1), side, 1, side) > 0.99);
}

TEST_CASE("a bound is where the wealth crosses its goal, and a late jump takes it back") {
  Random random(GENERATE(range(0, 5)));
  Bet bet = unstated(0.1);
  for (int k = 0; k < 50; ++k) {
    // No factor is above 2.
    if (k == 4) CHECK(bet.upper_bound(20, 0) == infinity);
    const double value = 1 + 0.1 * random.normal();
    bet.add({value, value});
  }
  const double upper = bet.upper_bound(20, 0);
  const double lower = bet.lower_bound(20, 0);
  CHECK((lower < bet.mean() && bet.mean() < upper && upper - lower < 0.15));
  CHECK((bet.wealth(upper) >= 20 && bet.wealth(upper - 1e-5) < 20));
  CHECK((bet.wealth(lower, -1) >= 20 && bet.wealth(lower + 1e-5, -1) < 20));
  bet.add({100, 100});
  CHECK(bet.upper_bound(20, 0) > bet.mean());
}

}  // namespace testing
