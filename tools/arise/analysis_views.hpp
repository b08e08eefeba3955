#pragma once

#include <optional>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/run/options.hpp>
#include <arise/study/analysis.hpp>

#include "figure.hpp"
#include "request.hpp"

namespace command {

/// All that `analyse` shows.
struct Analysed {
  const arise::io::GameDescription& game;
  const arise::EstimatedGame& estimate;
  const arise::Options& options;
  arise::Analysis analysis;
  /// At the first equilibrium, and at the user's own mixture: role by role, the greatest first.
  std::vector<arise::Gain> ranking{};
  std::vector<arise::Gain> at_mixture{};
  std::vector<Figure> figures{};
};

/// Prints it in words or as JSON, and writes the report and the figures if they were asked for.
void present_analysis(const Request& request, const Analysed& found);

}  // namespace command
