#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Core>

#include <arise/games/formula_game.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/query.hpp>
#include <arise/solver/result.hpp>

// The library's solver, compiled once for all the programs here.
namespace examples {

std::vector<std::string> rule_names();

/// ARISE's quantities over the whole space, in the order of `arise::Grid`.
struct Surfaces {
  Eigen::ArrayXd lower;
  Eigen::ArrayXd upper;
  /// Minus infinity outside the region of interest.
  Eigen::ArrayXd acquisition;
};

/// One player's gain from each action, according to the model.
struct GainCurve {
  std::vector<arise::Profile> deviations;
  Eigen::ArrayXd mean;
  Eigen::ArrayXd deviation;
};

/// `arise::Solver<arise::NamedRule>`.
class Engine {
 public:
  Engine(const arise::ProfileSpace& space, const arise::Options& options, std::string_view rule);
  ~Engine();

  [[nodiscard]] const arise::ProfileSpace& space() const;
  [[nodiscard]] const arise::Options& options() const;
  [[nodiscard]] std::vector<arise::Query> pending() const;
  [[nodiscard]] arise::Stop stop() const;
  [[nodiscard]] arise::Result result() const;
  [[nodiscard]] Surfaces surfaces() const;
  [[nodiscard]] std::vector<GainCurve> gains(const arise::MixedProfile& x) const;

  void resume();
  void observe(arise::Observer observer);
  std::optional<arise::Query> ask();
  arise::Query ask_for(const arise::Profile& x);
  void tell(int id, const arise::Outcome& outcome);
  void fail(int id, const std::string& message);
  void audit(const arise::MixedProfile& x, int calls);
  void verify(const arise::MixedProfile& x, double epsilon, int calls,
              const arise::Verification& verification);
  arise::Result run(const arise::FormulaGame& game);

 private:
  struct Solver;
  std::unique_ptr<Solver> solver_;
};

}  // namespace examples
