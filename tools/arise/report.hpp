#pragma once

#include <optional>
#include <string>
#include <vector>

#include <arise/arise.hpp>
#include <arise/io/game_file.hpp>
#include <arise/run/result.hpp>

#include "request.hpp"
#include "tables.hpp"

namespace command {

/// One HTML page that needs no other file.
std::string report_page(const Request& request, const arise::io::GameDescription& game,
                        const arise::AnySolver& solver, const std::string& rule,
                        const arise::Result& result, const std::vector<Group>& groups,
                        std::optional<arise::Interval> span, const Rows& verdicts);

}  // namespace command
