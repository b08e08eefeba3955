#include <cmath>
#include <iostream>
#include <numbers>

#include <arise/paper/loop/arise.hpp>

// Two shops choose an opening hour. Each likes its own hour of the day, and to be near the other.
struct OpeningHours {
  [[nodiscard]] static arise::ProfileSpace space() {
    return arise::ProfileSpace::repeated(arise::ActionSet::linspace(0, 23, 24), 2);
  }

  [[nodiscard]] static Eigen::VectorXd simulate(const arise::Profile& x, arise::Random& random) {
    const auto near = [](double a, double b) { return std::cos((a - b) * std::numbers::pi / 12); };
    const double first = x.action(0)[0];
    const double second = x.action(1)[0];
    const Eigen::Vector2d trade{near(first, 22) + 0.5 * near(first, second),
                                near(second, 2) + 0.5 * near(first, second)};
    return trade + 0.002 * random.normals(2);
  }
};

// Hour 23 is next to hour 0. A kernel sees the actions scaled to [0, 1], so a day is 24 / 23 long.
struct AroundTheClock {
  double operator()(const Eigen::VectorXd& x, const Eigen::VectorXd& y) const {
    return std::exp(std::cos(2 * std::numbers::pi * (x[0] - y[0]) * 23 / 24) - 1);
  }
};

int main() {
  const arise::PlayerProduct kernel{{AroundTheClock{}, 1}, {AroundTheClock{}, 1}};
  arise::Arise search{OpeningHours{}, {.budget = 80}, kernel};
  std::cout << search.run().profile << '\n';
}
