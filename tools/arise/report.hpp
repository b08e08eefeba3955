#pragma once

#include <string>
#include <vector>

#include <arise/io/game_file.hpp>
#include <arise/solver/result.hpp>

#include "request.hpp"
#include "support/engine.hpp"
#include "tables.hpp"

namespace command {

/// One HTML page that needs no other file.
std::string report_page(const Request& request, const arise::io::GameDescription& game,
                        const examples::Engine& engine, const std::string& rule,
                        const arise::Result& result, const std::vector<Group>& groups,
                        const Rows& verdicts);

}  // namespace command
