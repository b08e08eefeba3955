#include <cmath>
#include <set>

#include "support/testing.hpp"

namespace testing {
namespace {

/// Runs the rest of a test once with each instruction set that the processor has.
class EachInstructionSet {
 public:
  EachInstructionSet() {
    const int set = GENERATE(range(0, static_cast<int>(detail::best_instructions()) + 1));
    detail::instructions = static_cast<detail::Instructions>(set);
  }
  ~EachInstructionSet() { detail::instructions = detail::best_instructions(); }
};

}  // namespace

TEST_CASE("random draws have the right moments and depend on the seed alone") {
  Random random{1};
  Sample uniform;
  Sample normal;
  std::vector<int> faces(6);
  for (int k = 0; k < 60'000; ++k) {
    uniform.add(random.uniform());
    normal.add(random.normal());
    ++faces.at(random.below(6));
  }
  CHECK_THAT(uniform.mean, near(0.5, 0.005));
  CHECK_THAT(uniform.scatter / uniform.count, near(1.0 / 12, 0.002));
  CHECK_THAT(normal.mean, near(0, 0.02));
  CHECK_THAT(normal.scatter / normal.count, near(1, 0.03));
  for (const int count : faces) CHECK_THAT(count, near(10'000, 400));

  CHECK(Random{5}.stream(1)() == Random{5}.stream(1)());
  std::set<std::uint64_t> firsts;
  for (int a = 0; a < 30; ++a) {
    for (int b = 0; b < 30; ++b) firsts.insert(Random(a).stream(b)());
  }
  CHECK(firsts.size() == 900);
}

TEST_CASE("products, factors and solves match sums written out, at every ragged size") {
  const EachInstructionSet each;
  const Index size = GENERATE(1, 2, 5, 12, 13, 27, 50, 101, 270);
  CAPTURE(detail::lanes(), size);
  Random random(size);
  const auto product = [](const MatrixXd& a, const MatrixXd& b) -> MatrixXd {
    return a.lazyProduct(b);
  };
  const MatrixXd wide = uniform_matrix(size, size + 3, random);
  const MatrixXd rows = uniform_matrix(1 + random.below(110), size, random);
  const MatrixXd identity = MatrixXd::Identity(size, size);
  const MatrixXd matrix = product(wide, wide.transpose()) + identity;
  CHECK(gap(detail::multiply_transposed(wide, wide) + identity, matrix) < 1e-10);

  MatrixXd lower = matrix;
  REQUIRE(detail::cholesky(lower));
  const MatrixXd root = lower.triangularView<Eigen::Lower>();
  CHECK(gap(product(root, root.transpose()), matrix) < 1e-10);
  MatrixXd inverse = lower;
  detail::invert_factored(inverse);
  CHECK(gap(product(inverse.selfadjointView<Eigen::Lower>(), matrix), identity) < 1e-10);
  MatrixXd white = rows;
  detail::whiten(lower, white);
  CHECK(gap(product(white, root.transpose()), rows) < 1e-10);
  CHECK(gap(detail::whitened_norms(lower, rows), white.rowwise().squaredNorm()) < 1e-10);
  const VectorXd v = random.normals(size);
  CHECK(gap(detail::multiply(rows, v), product(rows, v)) < 1e-10);
  CHECK(gap(product(matrix, detail::solve_factored(lower, v)), v) < 1e-10);

  lower = matrix;
  lower(size - 1, size - 1) = 0;
  CHECK_FALSE(detail::cholesky(lower));
}

TEST_CASE("operations on runs match Eigen's, and write nothing past their end") {
  const EachInstructionSet each;
  const Index size = GENERATE(0, 1, 3, 8, 15, 16, 37);
  CAPTURE(detail::lanes(), size);
  Random random(size);
  const ArrayXd a = random.normals(size + 1);
  const ArrayXd b = random.normals(size + 1).cwiseAbs();
  ArrayXd out = a;
  const auto check = [&](const ArrayXd& found, ArrayXd expected) {
    expected[size] = a[size];
    CHECK(gap(found, expected) < 1e-14);
  };
  detail::add_scaled(out.data(), 3, b.data(), size);
  check(out, a + 3 * b);
  detail::set_scaled(out.data(), 3, a.data(), size);
  check(out, 3 * a);
  detail::fill(out.data(), 2, size);
  detail::multiply_by(out.data(), b.data(), size);
  check(out, 2 * b);
  ArrayXd upper = a;
  detail::set_intervals(out.data(), upper.data(), a.data(), b.data(), 4, size, false);
  check(out, a - 2 * b.sqrt());
  check(upper, a + 2 * b.sqrt());

  CHECK(detail::greatest(a.data(), 0) == -infinity);
  for (Index k = 0; k < size; ++k) {
    out = -b;
    out[size] = 1;
    out[(k + 1) % size] = std::nan("");
    out[k] = 0;
    CHECK(detail::greatest(out.data(), size) == 0);
  }
}

TEST_CASE("gains along either axis match Eigen's reductions") {
  const EachInstructionSet each;
  CAPTURE(detail::lanes());
  const Grid grid{ProfileSpace{ActionSet::linspace(0, 1, 5), ActionSet::linspace(0, 1, 19)}};
  Random random{1};
  const MatrixXd table = uniform_matrix(19, 5, random);
  const ArrayXd values = table.reshaped();
  const MatrixXd first = table.rowwise().maxCoeff().replicate(1, 5) - table;
  const MatrixXd second = table.colwise().maxCoeff().replicate(19, 1) - table;
  CHECK(gap(line_gains(grid, values, values, 0), first.reshaped()) == 0);
  CHECK(gap(line_gains(grid, values, values, 1), second.reshaped()) == 0);
}

TEST_CASE("ties within rounding go to the lowest position") {
  CHECK(argmax(vector_of({1, 3, 3 + 1e-13, 2})) == 1);
  CHECK(argmax(vector_of({1, 3, 3 + 1e-6, 2})) == 2);
  CHECK(argmin(vector_of({infinity, 0, 0})) == 1);
  CHECK(least(vector_of({4, 1, 3, 1}), 3) == std::vector<Index>{1, 3, 2});
}

TEST_CASE("the minimiser finds Rosenbrock's minimum, inside the box and on its edge") {
  const auto rosenbrock = [](const VectorXd& x) -> Slope {
    const double bend = x[1] - x[0] * x[0];
    return {100 * bend * bend + std::pow(1 - x[0], 2),
            Vector2d{-400 * bend * x[0] - 2 * (1 - x[0]), 200 * bend}};
  };
  MinimiseOptions box{.lower = Vector2d{-2, -2}, .upper = Vector2d{2, 2}, .tolerance = 1e-14};
  CHECK(gap(minimise(rosenbrock, Vector2d{-1.2, 1}, box).point, Vector2d{1, 1}) < 1e-5);
  box.upper[0] = 0.5;
  CHECK(gap(minimise(rosenbrock, Vector2d{-1.2, 1}, box).point, Vector2d{0.5, 0.25}) < 1e-5);
}

}  // namespace testing
