#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <Eigen/Core>

#include <arise/core/error.hpp>
#include <arise/core/random.hpp>
#include <arise/core/types.hpp>
#include <arise/space/profile.hpp>

namespace arise {

/// The largest utility whose square, summed over many calls, is safe in a double.
inline constexpr double max_utility = 1e100;

/// What one simulator call returned. A vector of utilities converts to it.
struct Outcome {
  template <class Derived>
  Outcome(const Eigen::DenseBase<Derived>& each_utility, Eigen::VectorXd each_variance = {})
      : utilities{each_utility.derived()}, variances{std::move(each_variance)} {}

  Outcome(const std::vector<double>& each_utility)
      : Outcome{Eigen::Map<const Eigen::VectorXd>(each_utility.data(), std::ssize(each_utility))} {}

  /// One a player.
  Eigen::VectorXd utilities;
  /// The variance of each utility's noise; empty if the simulator does not know it.
  Eigen::VectorXd variances;
  /// Other numbers to keep and report.
  std::map<std::string, double> measures{};

  [[nodiscard]] std::optional<double> variance(Index player) const {
    return variances.size() > 0 ? std::optional{variances[player]} : std::nullopt;
  }

  void validate_sizes(Index players) const {
    detail::require(utilities.size() == players, "the simulator returned ", utilities.size(),
                    " utilities; it must return one for each of the ", players, " players");
    detail::require(variances.size() == 0 || variances.size() == players, "the simulator returned ",
                    variances.size(), " variances; it must return none or one for each of the ",
                    players, " players");
  }

  /// What is wrong with the values, if anything.
  [[nodiscard]] std::optional<std::string> fault() const {
    for (Index i = 0; i < utilities.size(); ++i) {
      if (!(std::abs(utilities[i]) <= max_utility)) {
        return detail::text("player ", i, "'s utility is ", utilities[i],
                            "; it must be finite and at most ", max_utility, " in size");
      }
    }
    for (Index i = 0; i < variances.size(); ++i) {
      if (!(variances[i] >= 0 && variances[i] <= max_utility * max_utility)) {
        return detail::text("player ", i, "'s variance is ", variances[i],
                            "; it must be finite and not negative");
      }
    }
    return std::nullopt;
  }

  void validate(Index players) const {
    validate_sizes(players);
    if (const std::optional<std::string> message = fault()) throw InvalidInput{*message};
  }
};

/// A profile, with what the simulator returned there.
struct Evaluation {
  Profile profile;
  Outcome outcome;
  /// Calls on one seed may share their noise.
  std::optional<Seed> seed{};
};

}  // namespace arise
