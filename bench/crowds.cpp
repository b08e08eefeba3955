// Prints, as CSV, the true mean gain at a crowd's answer after a number of calls: by the mixed
// rule, by uniform calls with the same model, and by reducing the game to a few players.
//
// usage: arise_crowds CASE SEEDS, where CASE is one of the suite's crowds or the path of
// cdasim/data_game.json from the egtaonline/quiesce project.

#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <arise/arise.hpp>
#include <arise/search/symmetric_equilibrium.hpp>
#include <arise/solver/past.hpp>
#include <arise/solver/run.hpp>

#include "suite/cases.hpp"

namespace {

using namespace arise;

/// Each call draws one of the file's samples, and the truth is their mean.
bench::Case double_auction(const std::string& path) {
  using Counts = std::map<std::pair<std::string, double>, int>;
  using Samples = std::map<std::pair<std::string, double>, std::vector<double>>;
  const auto table = std::make_shared<std::map<Counts, Samples>>();
  const nlohmann::json data = nlohmann::json::parse(std::ifstream{path});
  for (const nlohmann::json& profile : data["profiles"]) {
    Counts counts;
    Samples samples;
    for (const auto& role : profile.items()) {
      for (const nlohmann::json& row : role.value()) {
        const std::pair key{role.key(), std::stod(row[0].get<std::string>().substr(2))};
        counts[key] = row[1];
        samples[key] = row[2].get<std::vector<double>>();
      }
    }
    (*table)[counts] = samples;
  }
  const ActionSet shadings{0.0, 0.2, 0.4, 0.6};
  const ProfileSpace space =
      ProfileSpace::of_roles({{"buyers", shadings, 4}, {"sellers", shadings, 4}});
  const auto paid = [=](const Profile& x, Index first, Index count) {
    Counts counts;
    for (Index i = 0; i < x.players(); ++i) ++counts[{space.role(i), x.action(i)[0]}];
    Eigen::VectorXd each(x.players());
    for (Index i = 0; i < x.players(); ++i)
      each[i] =
          Eigen::VectorXd::Map(&table->at(counts).at({space.role(i), x.action(i)[0]})[first], count)
              .mean();
    return each;
  };
  constexpr Index samples = 10;
  return {{space, [=](const Profile& x) { return paid(x, 0, samples); }, 0},
          [=](const Query& query) -> Outcome {
            return paid(query.profile, query.profile.stream(Random{query.seed}).below(samples), 1);
          },
          {}};
}

double mean_gain(const bench::Case& game, Strategies strategies) {
  const auto players = static_cast<double>(strategies.size());
  Result answer;
  answer.strategies = std::move(strategies);
  return game.loss(answer) / players;
}

/// Deviation-preserving reduction: each player faces `few` opponents of a role, each of whom stands
/// for an equal share of the real ones. Every payoff gets equally many calls, if it can have one.
std::optional<Strategies> by_reduction(const bench::Case& game, Index few, int calls,
                                       Random random) {
  const detail::Crowd full{game.truth.space()};
  std::vector<ProfileSpace::Role> roles;
  for (const detail::Crowd::Role& role : full.roles())
    roles.push_back({full.space().role(role.first()), full.space().actions(role.first()), few + 1});
  const detail::Crowd reduced{ProfileSpace::of_roles(roles)};
  const Eigen::VectorXd even = Eigen::VectorXd::Ones(full.size());
  const auto repeats = static_cast<int>(
      calls / (static_cast<double>(full.size()) * reduced.situation_count(0, even)));
  if (repeats == 0) return std::nullopt;
  const auto sampled = [&](Index player, const Eigen::MatrixXd& counts) {
    const Index real = full.roles()[player / (few + 1)].first();
    Eigen::MatrixXd scaled = counts;
    for (const detail::Crowd::Role& role : full.roles()) {
      auto rows = scaled.middleRows(role.offset, role.actions);
      rows *= static_cast<double>(full.others(role, real)) / rows.col(0).sum();
      rows = rows.array().ceil();  // seating stops when the players run out
    }
    Eigen::MatrixXd payoffs = Eigen::MatrixXd::Zero(full.role_of(real).actions, counts.cols());
    for (Index k = 0; k < payoffs.size(); ++k) {
      const Profile x = full.seated(scaled.col(k / payoffs.rows()), real, k % payoffs.rows());
      for (int r = 0; r < repeats; ++r)
        payoffs(k) +=
            game.simulator({0, x, detail::draw_seed(Random{random()})}).utilities[real] / repeats;
    }
    return payoffs;
  };
  return full.strategies(detail::SymmetricSolver{reduced, detail::tabulated(reduced, sampled)}
                             .solve(even, 50, random)
                             .p);
}

void print_searches(const bench::Case& game, std::uint64_t seed) {
  const ProfileSpace& space = game.truth.space();
  const std::vector<int> marks{100, 300, 1000};
  Random random{seed};
  for (const bool is_uniform : {false, true}) {
    AnySolver engine{space, {.budget = marks.back(), .seed = seed}, NamedRule{"mixed"}};
    Past past;
    for (int calls = 1; calls <= marks.back(); ++calls) {
      const Query query = is_uniform ? Query{calls - 1, detail::random_counts(space, random),
                                             detail::draw_seed(Random{random()})}
                                     : *engine.ask();
      is_uniform ? past.ended.push_back({Reply::of(game.simulator(query)), query})
                 : engine.tell(query.id, game.simulator(query));
      if (std::count(marks.begin(), marks.end(), calls) == 0) continue;
      Solver<NamedRule> loaded{space, {.seed = seed}, NamedRule{"mixed"}};
      past.next_id = calls;
      if (is_uniform) loaded.restore(past);
      fmt::print("{},{},{}\n", is_uniform ? "uniform" : "mixed", calls,
                 mean_gain(game, (is_uniform ? loaded : engine).result().strategies));
    }
  }
}

void print_reductions(const bench::Case& game, Random random) {
  for (const int calls : {300, 1000, 3000, 10'000, 30'000}) {
    for (const Index few : {1, 3}) {
      if (const auto found = by_reduction(game, few, calls, random))
        fmt::print("reduced to {},{},{}\n", few + 1, calls, mean_gain(game, *found));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: arise_crowds CASE SEEDS\n");
    return 2;
  }
  fmt::print("method,calls,gain\n");
  for (int seed = 0; seed < std::stoi(argv[2]); ++seed) {
    const std::string name = argv[1];
    const bench::Case game =
        name.ends_with(".json") ? double_auction(name) : bench::make_case(name, seed);
    print_searches(game, seed);
    print_reductions(game, Random(seed).stream(1));
  }
}
