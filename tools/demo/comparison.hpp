#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <vector>

#include <arise/games/formula_game.hpp>
#include <arise/run/options.hpp>
#include <arise/run/result.hpp>

namespace tools {

/// The command line and the printed report of a demonstration, which runs several rules on one
/// game.
class Comparison {
 public:
  struct About {
    std::string title;
    /// The default of --size.
    int size;
    std::string size_meaning;
    bool any_players = false;
  };

  /// Ends the program after --help or a bad option.
  Comparison(const About& about, int argc, char** argv);

  /// Starts the clock for a run of `rule`. The options' observer shows progress and fills
  /// `queries`.
  arise::Options begin(const arise::FormulaGame& game, const std::string& rule);

  /// Ends that run, and scores its answer.
  void record(const arise::FormulaGame& game, const arise::Result& result);

  /// The runs side by side, or as JSON.
  void print(const arise::FormulaGame& game) const;

  int size;
  int players = 2;
  double noise = 0.025;
  std::vector<std::string> rules{"deviation", "arise"};
  std::string plot;
  std::vector<arise::Profile> queries;

 private:
  struct Attempt {
    std::string rule;
    arise::Result result{};
    double true_loss = 0;
    double seconds = 0;
  };

  static std::vector<std::string> column(const arise::ProfileSpace& space, const Attempt& run);
  void print_table(const arise::FormulaGame& game) const;
  void print_json(const arise::FormulaGame& game) const;

  std::string title_;
  arise::Options options_{.seed = 1};
  bool json_ = false;
  std::vector<Attempt> runs_;
  std::chrono::steady_clock::time_point start_;
};

/// Prints `error`, and returns the exit code for it.
int complain(const std::exception& error);

}  // namespace tools
