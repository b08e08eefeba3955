#include "support/testing.hpp"

namespace testing {
namespace {

using Process = GaussianProcess<AnyKernel>;

/// Compares with the textbook formulas on uncollapsed data.
void check_against_textbook(const Process& gp, const MatrixXd& points, const VectorXd& values,
                            const VectorXd& noise, const MatrixXd& at) {
  const Prior<AnyKernel>& prior = gp.prior();
  MatrixXd gram = prior.amplitude() * prior.kernel.matrix(points, points);
  gram.diagonal() += noise;
  REQUIRE(detail::cholesky(gram));
  const VectorXd white = detail::solve_lower(gram, values.array() - prior.shift);
  CHECK_THAT(gp.marginal_likelihood().log_likelihood,
             near(-white.squaredNorm() / 2 - gram.diagonal().array().log().sum() -
                  static_cast<double>(values.size()) * std::log(2 * std::numbers::pi) / 2));
  const MatrixXd cross = prior.amplitude() * prior.kernel.matrix(points, at);
  for (Index k = 0; k < at.rows(); ++k) {
    const VectorXd reach = detail::solve_lower(gram, cross.col(k));
    CHECK_THAT(gp.mean(at)[k], near(prior.shift + reach.dot(white)));
    CHECK_THAT(gp.variance(at)[k], near(prior.amplitude() - reach.squaredNorm()));
  }
}

}  // namespace

TEST_CASE("regression matches scikit-learn") {
  const nlohmann::json data = reference("regression");
  const VectorXd lengths = vector_of(data.at("length_scales"));
  const MatrixXd points = matrix_of(data.at("x"));
  const MatrixXd at = matrix_of(data.at("at"));
  const auto check = [&](const std::string& name, const AnyKernel& kernel) {
    INFO(name);
    Process gp{Prior<AnyKernel>{kernel, data.at("signal_variance"), data.at("noise_variance")}};
    for (Index k = 0; k < points.rows(); ++k) gp.add(points.row(k), data.at("y").at(k));
    const nlohmann::json& expected = data.at(name);
    CHECK(gap(gp.mean(at), vector_of(expected.at("mean"))) < 1e-8);
    CHECK(gap(gp.covariance(at), matrix_of(expected.at("covariance"))) < 1e-8);
    CHECK(gap(gp.variance(at), matrix_of(expected.at("covariance")).diagonal()) < 1e-8);
    CHECK_THAT(gp.marginal_likelihood().log_likelihood,
               near(expected.at("log_marginal_likelihood")));
    CHECK(gap(gp.marginal_likelihood().gradient, vector_of(expected.at("gradient"))) < 1e-8);
  };
  check("squared_exponential", SquaredExponential(lengths));
  check("matern12", Matern12(lengths));
  check("matern32", Matern32(lengths));
  check("matern52", Matern52(lengths));
}

TEST_CASE("a prediction at thousands of points is the same as at each alone") {
  Random random{3};
  Process gp{Prior<AnyKernel>{Matern32{0.5, 0.8}, 1.5, 0.04, 3, 2}};
  const MatrixXd points = uniform_matrix(20, 2, random);
  for (Index k = 0; k < points.rows(); ++k) gp.add(points.row(k), random.normal());
  const MatrixXd at = uniform_matrix(2500, 2, random);
  VectorXd means(at.rows());
  VectorXd variances(at.rows());
  for (Index k = 0; k < at.rows(); ++k) {
    means[k] = gp.mean(at.row(k))[0];
    variances[k] = gp.variance(at.row(k))[0];
  }
  CHECK(gap(gp.mean(at), means) < 1e-10);
  CHECK(gap(gp.variance(at), variances) < 1e-10);
}

TEST_CASE("repeats and stated noise collapse without changing the posterior or the evidence") {
  Random random(GENERATE(range(0, 5)));
  const MatrixXd places = uniform_matrix(30, 2, random);
  Process gp{Prior<AnyKernel>{Matern32{0.5, 0.8}, 1.5, 0.04, 3, 2}};
  MatrixXd points(70, 2);
  const VectorXd values = random.normals(70);
  VectorXd noise(70);
  for (Index k = 0; k < 70; ++k) {
    points.row(k) = places.row(random.below(30));
    const bool stated = random.uniform() < 0.4;
    noise[k] = stated ? 0.01 + random.uniform() : 0.16;
    gp.add(points.row(k), values[k], stated ? std::optional{noise[k]} : std::nullopt);
  }
  check_against_textbook(gp, points, values, noise, uniform_matrix(3, 2, random));

  const VectorXd gradient = gp.marginal_likelihood().gradient;
  for (Index k = 0; k < gradient.size(); ++k) {
    double difference = 0;
    for (const double step : {1e-5, -1e-5}) {
      Prior<AnyKernel> nearby = gp.prior();
      std::vector<double> moved;
      for (const Hyperparameter& each : nearby.hyperparameters()) moved.push_back(each.value);
      moved[k] += step;
      nearby.set_hyperparameters(moved);
      difference += evidence(nearby, gp.data()).log_likelihood / (2 * step);
    }
    CHECK_THAT(gradient[k], near(difference, 1e-5));
  }
}

TEST_CASE("a fit recovers the noise and sees which coordinate matters") {
  Random random{4};
  Process gp{AnyKernel{Matern52{1.0, 1.0}}};
  for (int k = 0; k < 120; ++k) {
    const VectorXd x = uniform_matrix(2, 1, random);
    gp.add(x, 500 + 20 * std::sin(9 * x[0]) + 2 * random.normal());
  }
  const double before = gp.marginal_likelihood().log_likelihood;
  gp.fit({.priors = GENERATE(true, false), .restarts = 2});
  CHECK(gp.marginal_likelihood().log_likelihood > before);
  CHECK_THAT(std::sqrt(gp.prior().noise_variance) * gp.prior().scale, near(2, 0.4));
  const std::vector<Hyperparameter> log_lengths = gp.prior().kernel.hyperparameters();
  CHECK(log_lengths[1].value > log_lengths[0].value + 2);
  CHECK_THAT(gp.mean(matrix_of({{0.5, 0.5}}))[0], near(500 + 20 * std::sin(4.5), 2));
}

TEST_CASE("bad data and a bad kernel are refused, and the regression stays as it was") {
  const auto indefinite = [](const VectorXd& x, const VectorXd& y) { return x == y ? 1.0 : 2.0; };
  Process gp{AnyKernel{indefinite}};
  gp.add(vector_of({0}), 1);
  CHECK_THROWS_WITH(gp.add(vector_of({1}), 1), mentions("positive semi-definite"));
  CHECK_THROWS_WITH(gp.add(vector_of({1, 2}), 1), mentions("2 coordinates"));
  CHECK_THROWS_WITH(gp.add(vector_of({0}), infinity), mentions("is inf"));
  CHECK_THROWS_WITH(gp.add(vector_of({0}), 1, -1), mentions("variance is -1"));
  CHECK_THAT(gp.mean(matrix_of({{0}}))[0], near(1 / 1.01));
}

}  // namespace testing
