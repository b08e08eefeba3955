// The short samples in docs/, compiled and run. test_docs.py checks that the docs quote them
// exactly.

#include <filesystem>

#include <arise/io/journaled.hpp>

#include "support/testing.hpp"

namespace testing {

struct MostUncertain {
  static arise::Profile next(const arise::SearchState& state, arise::Random& /*random*/) {
    return state.best(state.posterior.grid(), state.posterior.variances(0));
  }
};

class Laplace {
 public:
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return std::exp(-std::exp(log_rate_.value) * (x - y).lpNorm<1>());
  }
  [[nodiscard]] std::vector<arise::Hyperparameter> hyperparameters() const { return {log_rate_}; }
  void set_hyperparameters(std::span<const double> values) { log_rate_.value = values[0]; }

 private:
  arise::Hyperparameter log_rate_{.prior_deviation = 2};
};

TEST_CASE("the samples in the docs do what the docs say") {
  const FormulaGame game = games::saddle({.points = 5, .noise = 0.002});
  const ProfileSpace& space = game.space();
  Random noise{1};
  const auto simulate = [&](const Profile& x) { return game.simulate(x, noise); };
  const Options options{.budget = 20, .noise = 0.002};
  const Profile centre = space.profile({2, 2});

  SECTION("ask and tell, then a check") {
    arise::Solver solver{space, options};
    while (const auto query = solver.ask()) solver.tell(query->id, simulate(query->profile));
    const arise::Profile answer = solver.result().profile;

    solver.audit(answer, 500);  // up to 500 more calls
    const arise::Result audited = arise::run(solver, simulate);

    solver.verify(answer, 0.01, 5000, {.delta = 0.01});  // is the loss within 0.01?
    const arise::Result proven = arise::run(solver, simulate);
    CHECK(audited.loss_bound.value() < 0.01);
    CHECK(proven.stop == Stop::target_reached);
  }
  SECTION("a journal") {
    const std::filesystem::path path = detail::text("docs-", getpid(), ".jsonl");
    arise::Solver solver{space, options};
    arise::io::Journal journal{path, {space}};
    arise::io::Journaled resumed{solver, journal};
    const arise::Result result = arise::run(resumed, simulate);
    std::filesystem::remove(path);
    CHECK(result.profile == centre);
  }
  SECTION("a rule and a kernel") {
    const auto kernel = Laplace{} + 0.1 * arise::Linear{};
    const arise::Result result = arise::solve(space, simulate, options, MostUncertain{}, kernel);
    CHECK(result.profile == centre);
  }
}

TEST_CASE("the mixed sample in the docs finds thirds") {
  arise::Random noise{1};
  const auto hands = arise::ActionSet::named({"rock", "paper", "scissors"});
  const arise::ProfileSpace space{hands, hands};
  const auto simulate = [&](const arise::Profile& x) -> Eigen::VectorXd {
    const auto score = static_cast<double>((x.index(0) - x.index(1) + 4) % 3 - 1);
    return Eigen::Vector2d{score, -score} + 0.025 * noise.normals(2);
  };
  const auto result = arise::solve_mixed(space, simulate, {.budget = 999, .epsilon = 0.03});
  const double rock = result.strategies[0][0];  // the first player's chance of rock: about 1/3
  CHECK_THAT(rock, near(1.0 / 3, 0.02));
  CHECK(result.stop == Stop::target_reached);
}

}  // namespace testing
