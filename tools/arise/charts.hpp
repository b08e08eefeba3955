#pragma once

#include <optional>
#include <string>

#include <arise/arise.hpp>

#include "tables.hpp"

// The report's charts, as gnuplot scripts. They hold numbers and our own words, never the user's.
namespace command {

std::string progress_script(const arise::AnySolver& solver, const arise::Result& result);

/// The group must have a deviation.
std::string gain_script(const arise::ProfileSpace& space, const arise::MixedProfile& answer,
                        const Group& group);

/// Nothing unless there are two intervals to compare.
std::optional<std::string> welfare_script(const arise::Result& result,
                                          const arise::Options& options);

}  // namespace command
