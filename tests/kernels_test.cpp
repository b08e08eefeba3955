#include <map>

#include "support/testing.hpp"

namespace testing {
namespace {

/// Tunable, with nothing but operator(): its gradient comes from differences.
class Cauchy {
 public:
  double operator()(const VectorXd& x, const VectorXd& y) const {
    return 1 / (1 + std::exp(log_rate_.value) * (x - y).squaredNorm());
  }
  [[nodiscard]] std::vector<Hyperparameter> hyperparameters() const { return {log_rate_}; }
  void set_hyperparameters(std::span<const double> values) { log_rate_.value = values[0]; }

 private:
  Hyperparameter log_rate_;
};

/// Every kernel, on points of three coordinates.
std::map<std::string, AnyKernel> every_kernel() {
  const ProfileSpace space{ActionSet::named({"a", "b"}), ActionSet::simplex_lattice(2, 3)};
  return {{"squared exponential", SquaredExponential{0.4, 0.9, 1.7}},
          {"Matern 1/2", Matern12{0.4, 0.9, 1.7}},
          {"Matern 3/2", Matern32{0.4, 0.9, 1.7}},
          {"Matern 5/2", Matern52{0.4, 0.9, 1.7}},
          {"linear", Linear{}},
          {"quadratic", Quadratic{}},
          {"default, quadratic", kernel_for(space, detail::Smoothness::quadratic)},
          {"constant", Constant{2}},
          {"same point", SamePoint{}},
          {"category", detail::CategoryKernel{}},
          {"action", detail::ActionKernel{Matern52{0.4, 0.9, 1.7}}},
          {"sum", Matern32{1, 2, 3} + 0.3 * Linear{}},
          {"product", Matern12{1, 2, 3} * Cauchy{}},
          {"player product", PlayerProduct{{Matern52{0.5}, 1}, {Linear{}, 1}, {Cauchy{}, 1}}},
          {"default", kernel_for(space)},
          {"player product with zeros", PlayerProduct{{0.5 * SamePoint{}, 1}, {Matern32{1, 2}, 2}}},
          {"a user's", Cauchy{}}};
}

}  // namespace

TEST_CASE("every kernel obeys the laws of a kernel") {
  Random random(GENERATE(range(0, 3)));
  // Coarse coordinates, so that actions and whole points repeat.
  const MatrixXd points = (uniform_matrix(20, 3, random) * 3).array().floor() / 2;
  const MatrixXd others = uniform_matrix(4, 3, random);
  const VectorXd weights = uniform_matrix(Pairs{points}.size(), 1, random).array() - 0.5;
  for (auto& [label, kernel] : every_kernel()) {
    const std::string name = label;
    INFO(name);
    std::vector<double> values;
    for (const Hyperparameter& each : kernel.hyperparameters()) {
      CHECK((each.lower <= each.value && each.value <= each.upper));
      values.push_back(random.normal() / 2);
    }
    kernel.set_hyperparameters(values);

    const MatrixXd gram = kernel.matrix(points, points);
    CHECK(gap(gram, gram.transpose()) < 1e-14);
    CHECK(gap(gram.diagonal(), kernel.diagonal(points)) < 1e-14);
    MatrixXd nudged = gram + 1e-10 * MatrixXd::Identity(20, 20);
    CHECK(detail::cholesky(nudged));
    CHECK_THAT(kernel.matrix(points, others)(7, 2),
               near(kernel(points.row(7), others.row(2)), 1e-14));

    const MatrixXd table = kernel.derivatives(Pairs{points});
    detail::Gram prepared{kernel, points};
    CHECK(gap(table.col(0), Pairs::packed(gram)) < 1e-13);
    CHECK(gap(Pairs::packed(prepared.evaluate(kernel)), Pairs::packed(gram)) < 1e-13);
    const std::vector<double> gradient = prepared.gradient(weights);
    REQUIRE(gradient.size() == values.size());
    for (Index k = 0; k < std::ssize(gradient); ++k) {
      CHECK(kernel.hyperparameters()[k].value == values[k]);
      double difference = 0;
      for (const double step : {1e-4, -1e-4}) {
        std::vector<double> moved = values;
        moved[k] += step;
        AnyKernel nearby = kernel;
        nearby.set_hyperparameters(moved);
        difference += Pairs::packed(nearby.matrix(points, points)).col(0).dot(weights) / (2 * step);
      }
      CHECK_THAT(gradient[k], near(difference, 1e-6));
      CHECK_THAT(table.col(k + 1).dot(weights), near(difference, 1e-6));
    }
  }
}

TEST_CASE("composed kernels follow their formulas") {
  const VectorXd x = vector_of({0.1, 0.7});
  const VectorXd y = vector_of({0.1, 0.2});
  const double smooth = std::exp(-0.5);
  const SquaredExponential plain{0.5, 0.5};
  CHECK_THAT((plain + 2.0 * Linear{})(x, y), near(smooth + 0.3));
  CHECK_THAT((plain * Linear{})(x, y), near(smooth * 0.15));
  CHECK_THAT((PlayerProduct{{Linear{}, 1}, {SquaredExponential{0.5}, 1}})(x, y),
             near(0.01 * smooth));

  detail::ActionKernel action{plain};
  action.set_hyperparameters(
      std::vector{std::log(0.5), std::log(0.5), std::numbers::ln2, std::log(3.0)});
  CHECK_THAT(action(x, y), near((2 + smooth) / 6));
  CHECK_THAT(action(x, x), near(1));
  CHECK_THAT(detail::CategoryKernel{}(x, y), near(0.5));
}

TEST_CASE("a kernel that does not suit its points says so") {
  CHECK_THROWS_WITH(Matern52{-1.0}, mentions("length scale is -1"));
  CHECK_THROWS_WITH(Posterior(games::saddle().space(), {}, Matern52{1.0}),
                    mentions("1 length scales"));
}

}  // namespace testing
