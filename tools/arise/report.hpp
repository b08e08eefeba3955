#pragma once

#include <string>

#include <arise/io/game_file.hpp>
#include <arise/solver/result.hpp>

#include "support/engine.hpp"

namespace command {

/// One HTML page that needs no other file.
std::string report_page(const arise::io::GameDescription& game, const examples::Engine& engine,
                        const arise::Result& result);

}  // namespace command
