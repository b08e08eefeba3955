#include "support/testing.hpp"

namespace testing {
namespace {

/// The values kept current by rank-one updates against a regression factorised from scratch.
void check_against_rebuild(const Posterior& posterior, double margin, bool scaled = false) {
  const Grid grid{posterior.space()};
  for (Index i = 0; i < posterior.players(); ++i) {
    GaussianProcess<AnyKernel> rebuilt = posterior.process(i);
    rebuilt.set_prior(rebuilt.prior());
    const bool ordered = rebuilt.data().points().cols() > grid.space().dimension();
    const MatrixXd points =
        detail::Encoding{grid.space(), scaled, {i, ordered}}.points(grid, 0, grid.size());
    CHECK(gap(posterior.means(i), rebuilt.mean(points)) < margin);
    CHECK(gap(posterior.variances(i), rebuilt.variance(points)) < margin);
    CHECK(posterior.variances(i).minCoeff() >= 0);
  }
}

}  // namespace

TEST_CASE("the fast path and the general path agree") {
  Random random(GENERATE(range(0, 12)));
  const ProfileSpace space = random_space(random);
  const PlayerProduct product = kernel_for(space);
  const auto opaque = [product](const VectorXd& x, const VectorXd& y) { return product(x, y); };
  Posterior fast{space, as_given, product};
  Posterior general{space, as_given, opaque};
  REQUIRE(fast.on_fast_path());
  REQUIRE_FALSE(general.on_fast_path());

  for (int round = 0; round < 12; ++round) {
    const Profile x = space.random_profile(random);
    const VectorXd utilities = random.normals(space.players());
    fast.add(x, utilities);
    general.add(x, utilities);
    const Index i = random.below(space.players());
    // Early on, a line is computed directly; later it is read from the values over the whole space.
    CHECK(gap(gains(fast, x, i).bound(2), gains(general, x, i).bound(2)) < 1e-7);
    if (round < 4) continue;
    CHECK(gap(fast.means(i), general.means(i)) < 1e-9);
    CHECK(gap(fast.variances(i), general.variances(i)) < 1e-9);
  }
  check_against_rebuild(fast, 1e-9);
}

TEST_CASE("a fit without priors reaches a greater likelihood than one with them") {
  const auto evidence = [](Fitting fitting) {
    const FormulaGame game = games::saddle({.points = 9});
    Random random{1};
    Posterior posterior{game.space(), {.fitting = fitting}, Matern32{0.05, 0.05}};
    for (const Profile& x : initial_design(game.space(), 30, random.stream(0)))
      posterior.add(x, game.simulate(x, random));
    posterior.fit();
    return posterior.process(0).marginal_likelihood().log_likelihood;
  };
  CHECK(evidence(Fitting::likelihood_only) > evidence(Fitting::with_priors));
  CHECK(evidence(Fitting::with_priors) > evidence(Fitting::fixed));
}

TEST_CASE("the fast path holds across tiles, many players and a very long line") {
  const ProfileSpace space =
      GENERATE(ProfileSpace::repeated(ActionSet::linspace(0, 1, 3), 6),
               ProfileSpace{ActionSet::linspace(0, 1, 140), ActionSet::simplex_lattice(2, 4)},
               ProfileSpace{ActionSet::linspace(0, 1, 4200), ActionSet::named({"a", "b"})});
  Random random{1};
  Posterior posterior{space, as_given};
  const Profile x = space.random_profile(random);
  for (int round = 0; round < 6; ++round) {
    posterior.add(space.random_profile(random), random.normals(space.players()));
    const Grid line = Grid::line(space, x, 1);
    CHECK_THAT(posterior.mean(0, line)[x.index(1)], near(posterior.mean(0, x)));
    if (round == 3) check_against_rebuild(posterior, 1e-9);
  }
  check_against_rebuild(posterior, 1e-9);
}

TEST_CASE("the default model learns a jump where one player outbids the other") {
  const ProfileSpace space{ActionSet::linspace(0, 1, 21), ActionSet::linspace(0, 2, 21)};
  Random random{5};
  Posterior posterior{space};
  for (int round = 0; round < 50; ++round) {
    const Profile x = space.random_profile(random);
    const double wins = x.action(0)[0] > x.action(1)[0] ? 1 : 0;
    posterior.add(x, Vector2d{wins, 1 - wins} + 0.01 * random.normals(2));
    if (round == 40) {
      posterior.fit();
      check_against_rebuild(posterior, 1e-7, true);
    }
  }
  check_against_rebuild(posterior, 1e-7, true);
  CHECK_THAT(posterior.mean(0, space.profile({11, 5})), near(1, 0.05));
  CHECK_THAT(posterior.mean(0, space.profile({9, 5})), near(0, 0.05));
}

TEST_CASE(
    "noiseless repeats, near-equal actions and extreme stated variances keep variances sound") {
  const ProfileSpace space{ActionSet{vector_of({0, 0.5, 0.5 + 1e-12, 0.8, 1})},
                           ActionSet::simplex_lattice(2, 2)};
  const bool alternating = GENERATE(false, true);
  Random random{6};
  Posterior posterior{space, as_given, kernel_for(space, detail::Smoothness::quadratic)};
  for (int round = 0; round < 200; ++round) {
    const Profile x = round % 3 == 0 ? space.random_profile(random) : space.profile({round % 3, 1});
    const double variance = round % 2 == 0 ? 1e-12 : 1;
    posterior.add(x, {Vector2d{x.action(0)[0], x.action(1)[0]},
                      VectorXd::Constant(2, alternating ? variance : 0)});
    if (round % 20 == 0) check_against_rebuild(posterior, 1e-6);
  }
}

TEST_CASE("a gain's deviation allows for the covariance of its two utilities") {
  Random random(GENERATE(range(0, 5)));
  const ProfileSpace space = random_space(random);
  Posterior posterior{space};
  for (int k = 0; k < 6; ++k)
    posterior.add(space.random_profile(random), random.normals(space.players()));
  posterior.fit();
  const Profile x = space.random_profile(random);
  const Gains found = gains(posterior, x, 0);
  for (Index a = 0; a < found.line.size(); ++a) {
    const Profile moved = space.deviate(x, 0, a);
    const MatrixXd pair = posterior.covariance(0, {x, moved});
    CHECK_THAT(found.mean[a], near(posterior.mean(0, moved) - posterior.mean(0, x)));
    CHECK_THAT(std::pow(found.standard_error[a], 2), near(pair.trace() - 2 * pair(0, 1)));
  }
}

TEST_CASE("a fit comes with growth by a fifth") {
  const FormulaGame game = games::saddle({.noise = 0.001});
  Random random{1};
  Posterior posterior{game.space()};
  for (const Profile& x : initial_design(game.space(), 30, random))
    posterior.add(x, game.simulate(x, random));
  posterior.fit_if_due();
  const Profile x = game.space().profile({40, 60});
  const auto refits_after = [&](int calls) {
    const double before = posterior.process(0).prior().scale;
    for (int k = 0; k < calls; ++k) posterior.add(x, Vector2d{posterior.mean(0, x), 0});
    posterior.fit_if_due();
    return posterior.process(0).prior().scale != before;
  };
  CHECK_FALSE(refits_after(5));
  CHECK(refits_after(1));
  CHECK_FALSE(refits_after(1));
}

}  // namespace testing
