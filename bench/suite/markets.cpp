#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>
#include <numbers>
#include <utility>

#include "suite/cases.hpp"

namespace bench {
namespace {

using arise::ActionSet;
using arise::Index;
using arise::Profile;
using arise::ProfileSpace;
using Eigen::ArrayXd;

/// Everyone's profit from their actions, in the scenario that these uniform numbers pick.
using Market = std::function<ArrayXd(const ArrayXd& actions, const ArrayXd& scenario)>;

/// The standard normal quantile, by Newton's steps from the median.
double normal_quantile(double chance) {
  chance = std::clamp(chance, 1e-4, 1 - 1e-4);
  double z = 0;
  for (int step = 0; step < 12; ++step) {
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    z -= (std::erfc(-z / std::numbers::sqrt2) / 2 - chance) / density;
  }
  return z;
}

/// Halton's k-th point.
ArrayXd even_scenario(int k, Index size) {
  constexpr std::array primes{2, 3, 5, 7, 11, 13, 17, 19};
  ArrayXd point = ArrayXd::Zero(size);
  for (Index c = 0; c < size; ++c) {
    double unit = 1;
    for (int rest = k + 1; rest > 0; rest /= primes.at(c))
      point[c] += rest % primes.at(c) * (unit /= primes.at(c));
  }
  return point;
}

ArrayXd actions_of(const Profile& x) {
  ArrayXd actions(x.players());
  for (Index i = 0; i < x.players(); ++i) actions[i] = x.action(i)[0];
  return actions;
}

/// A call is the mean of `batch` random scenarios, and the truth that of many evenly spread ones.
Case market_case(const ProfileSpace& space, const Market& market, Index draws, int batch,
                 double epsilon, int budget = 6000, int scenarios = 1 << 15) {
  const auto truth =
      [=, mutex = std::make_shared<std::mutex>(),
       known = std::make_shared<std::map<Profile, Eigen::VectorXd>>()](const Profile& x) {
        const std::scoped_lock lock{*mutex};
        const auto [entry, is_new] = known->try_emplace(x, Eigen::VectorXd::Zero(x.players()));
        for (int k = 0; is_new && k < scenarios; ++k)
          entry->second += market(actions_of(x), even_scenario(k, draws)).matrix() / scenarios;
        return entry->second;
      };
  const auto simulator = [=](const arise::Query& query) -> arise::Outcome {
    arise::Random random{query.seed};
    ArrayXd mean = ArrayXd::Zero(query.profile.players());
    ArrayXd scenario(draws);
    for (int k = 0; k < batch; ++k) {
      for (double& each : scenario) each = random.uniform();
      mean += market(actions_of(query.profile), scenario) / batch;
    }
    return mean;
  };
  return {{space, truth, 0}, simulator, {.budget = budget, .epsilon = epsilon}};
}

/// Two shops stock a perishable good. Most customers who find one sold out try the other.
ArrayXd newsvendor(const ArrayXd& stock, const ArrayXd& scenario, double price) {
  const double customers = 100 * std::exp(0.4 * normal_quantile(scenario[0]));
  const double share = 0.3 + 0.4 * scenario[1];
  const Eigen::Array2d demand = customers * Eigen::Array2d{share, 1 - share};
  const Eigen::Array2d turned_away = (demand - stock).max(0.0);
  return price * stock.min(demand + 0.7 * turned_away.reverse()) - Eigen::Array2d{3, 5} * stock;
}

/// Four firms mark up the costs of seven plants in a uniform-price power market. The load is
/// random, each plant is out one time in twenty, and imports rise with the price.
ArrayXd merit_order(const ArrayXd& markup, const ArrayXd& scenario, double imports) {
  using Plants = Eigen::Array<double, 7, 1>;
  const Plants cost{12, 22, 25, 38, 33, 45, 55};
  const Plants capacity =
      (scenario.tail<7>() > 0.05).select(Plants{500, 300, 250, 200, 150, 150, 60}, 0);
  Plants bid;
  for (Index plant = 0; plant < 7; ++plant) bid[plant] = cost[plant] * markup[plant / 2];
  const auto output = [&](double price) -> Plants {
    return capacity * ((price - bid) / 8).max(0.0).min(1.0);
  };
  const double load = 1500 * std::exp(0.15 * normal_quantile(scenario[0]));
  double price = 0;
  for (int halving = 1; halving <= 24; ++halving) {
    const double higher = price + std::ldexp(500, -halving);
    if (output(higher).sum() + imports * higher < load) price = higher;
  }
  const Plants earned = output(price) * (price - cost);
  ArrayXd profit = ArrayXd::Zero(4);
  for (Index plant = 0; plant < 7; ++plant) profit[plant / 2] += earned[plant];
  return profit;
}

/// Four firms mark up the rising costs of two plants each. The price reaches its cap only
/// when the load is high and the wind is low, and then profits, in thousands, leap.
ArrayXd capped_market(const ArrayXd& markup, const ArrayXd& scenario, double cap) {
  using Plants = Eigen::Array<double, 8, 1>;
  const Plants capacity{260, 120, 520, 90, 640, 180, 700, 330};
  const Plants least_cost{18, 70, 44, 62, 3, 14, 6, 15};
  const Plants slope{0.03, 0.2, 0.015, 0.15, 0.002, 0.02, 0.002, 0.012};
  const Plants own_markup = markup.transpose().replicate<2, 1>().reshaped();
  const auto output = [&](double price) -> Plants {
    return ((price / own_markup - least_cost) / slope).max(0.0).min(capacity);
  };
  const double load = 1750 + 900 * scenario[0] - 200 * scenario[1] * scenario[1];
  double price = 0;
  for (int halving = 1; halving <= 24; ++halving) {
    const double higher = price + std::ldexp(cap, -halving);
    if (output(higher).sum() < load) price = higher;
  }
  const Plants earned = output(price) * (price - least_cost - slope * output(price) / 2);
  return earned.reshaped(2, 4).colwise().sum().transpose() / 1000;
}

/// A first-price auction. Each bids a share of a private value, which is uniform up to their top.
Market sealed_bids(const ArrayXd& tops) {
  return [tops](const ArrayXd& share, const ArrayXd& scenario) -> ArrayXd {
    const ArrayXd bid = share * tops * scenario;
    return (bid == bid.maxCoeff()).select(tops * scenario - bid, 0);
  };
}

/// Every seed has the same market, and so shares what is known of its truth.
NamedCase named(std::string name, const Case& market) {
  return {std::move(name), [market](std::uint64_t /*seed*/) { return market; }};
}

}  // namespace

Case market_at(std::string_view name, double value) {
  const auto repeated = ProfileSpace::repeated;
  const auto with_value = [value](ArrayXd (*market)(const ArrayXd&, const ArrayXd&, double)) {
    return [=](const ArrayXd& actions, const ArrayXd& scenario) {
      return market(actions, scenario, value);
    };
  };
  if (name == "newsvendor")
    return market_case(repeated(ActionSet::linspace(20, 120, 21), 2), with_value(newsvendor), 2, 10,
                       10);
  if (name == "merit")
    return market_case(repeated(ActionSet{1, 1.15, 1.3, 1.5, 1.75, 2, 2.5}, 4),
                       with_value(merit_order), 8, 4, 600);
  if (name == "scarcity")
    return market_case(repeated(ActionSet::linspace(1, 2.5, 7), 4), with_value(capped_market), 2, 1,
                       2, 12'000);
  arise::detail::require(name == "sealed", "there is no market '", name, "' with a parameter");
  return market_case(repeated(ActionSet::linspace(0.3, 0.9, 13), 3),
                     sealed_bids(Eigen::Array3d{1, 1, value}), 3, 50, 0.01);
}

const std::vector<NamedCase>& markets() {
  static const std::vector<NamedCase> all{
      named("newsvendor", market_at("newsvendor", 10)), named("merit", market_at("merit", 10)),
      named("scarcity", market_at("scarcity", 120)), named("sealed", market_at("sealed", 1.4)),
      named("sealed8",
            market_case(ProfileSpace::of_roles({{"bidder", ActionSet::linspace(0.5, 1, 11), 8}}),
                        sealed_bids(ArrayXd::Ones(8)), 8, 200, 0.01, 6000, 1 << 18))};
  return all;
}

}  // namespace bench
