#pragma once

#include <string>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/study/sweep.hpp>

#include "request.hpp"

namespace command {

/// Prints a sweep's table or its JSON, and writes the report and the figure if they were asked for.
void present_sweep(const Request& request, const arise::io::GameDescription& game,
                   const std::vector<arise::SweepPoint>& points, const arise::Options& options);

std::string sweep_csv(const arise::io::GameDescription& game,
                      const std::vector<arise::SweepPoint>& points, const arise::Options& options);

}  // namespace command
