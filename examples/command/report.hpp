#pragma once

#include <string>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/search/gains.hpp>
#include <arise/solver/options.hpp>
#include <arise/solver/result.hpp>

#include "support/engine.hpp"

namespace command {

/// Follows a run, and then describes it in one HTML page that needs no other file.
class Report {
 public:
  explicit Report(arise::io::GameDescription game) : game_{std::move(game)} {}

  void observe(const arise::Progress& progress);

  [[nodiscard]] std::string page(const examples::Engine& engine, const arise::Result& result) const;

 private:
  struct Moment {
    int calls;
    arise::Interval model_loss;
  };

  [[nodiscard]] std::string progress_chart(const arise::Result& result,
                                           const arise::Options& options) const;
  [[nodiscard]] std::string gain_section(const arise::Gains& curve,
                                         const arise::MixedProfile& answer,
                                         arise::Index player) const;

  arise::io::GameDescription game_;
  std::vector<Moment> moments_;
  std::vector<std::vector<std::string>> failures_{{"query", "profile", "error"}};
};

}  // namespace command
