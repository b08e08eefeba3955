#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/minimise.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/gp/evidence.hpp>
#include <arise/gp/observations.hpp>
#include <arise/gp/prior.hpp>
#include <arise/kernels/gram.hpp>
#include <arise/kernels/kernel.hpp>

namespace arise {

struct FitOptions {
  /// Plain maximum likelihood overfits a few points, so the hyperparameters' priors count too.
  bool priors = true;
  /// Extra starts, drawn from the priors.
  int restarts = 0;
  /// In nats.
  double tolerance = 0.01;
};

template <Kernel K>
struct Fitted {
  Prior<K> prior;
  /// The log evidence, plus the log prior density up to a constant.
  double score = -infinity;
};

/// The hyperparameters of greatest posterior density, searched from those of `start`.
template <Kernel K>
Fitted<K> fit(Prior<K> start, const Observations& data, const FitOptions& options = {},
              Random random = Random{0}) {
  const std::vector<Hyperparameter> parameters = start.hyperparameters();
  const Index count = std::ssize(parameters);
  MinimiseOptions box{.lower = Eigen::VectorXd(count),
                      .upper = Eigen::VectorXd(count),
                      .scale = Eigen::VectorXd(count),
                      .tolerance = options.tolerance,
                      .iterations = 100};
  Eigen::VectorXd from(count);
  for (Index k = 0; k < count; ++k) {
    from[k] = parameters[k].value;
    box.lower[k] = parameters[k].lower;
    box.upper[k] = parameters[k].upper;
    box.scale[k] = parameters[k].prior_deviation / 3;
  }

  detail::Gram gram{start.kernel, data.points()};
  const auto objective = [&](const Eigen::VectorXd& values) {
    start.set_hyperparameters({values.data(), parameters.size()});
    const Evidence found = detail::evidence(start, data, gram);
    Slope slope{-found.log_likelihood, -found.gradient};
    for (Index k = 0; k < count && options.priors; ++k) {
      const double distance =
          (values[k] - parameters[k].prior_mean) / parameters[k].prior_deviation;
      slope.value += distance * distance / 2;
      slope.gradient[k] += distance / parameters[k].prior_deviation;
    }
    return slope;
  };

  Minimum best = minimise(objective, from, box);
  for (int restart = 0; restart < options.restarts; ++restart) {
    for (Index k = 0; k < count; ++k) {
      from[k] = parameters[k].prior_mean + parameters[k].prior_deviation * random.normal();
    }
    Minimum other = minimise(objective, from, box);
    if (other.slope.value < best.slope.value) best = std::move(other);
  }
  start.set_hyperparameters({best.point.data(), parameters.size()});
  return {std::move(start), -best.slope.value};
}

}  // namespace arise
