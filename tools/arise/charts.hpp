#pragma once

#include <optional>
#include <string>

#include <arise/arise.hpp>

#include "figure.hpp"
#include "tables.hpp"

// The charts in the report of one run.
namespace command {

Figure progress_chart(const arise::AnySolver& solver, const arise::Result& result);

/// The group must have a deviation.
Figure gain_chart(const arise::ProfileSpace& space, const arise::MixedProfile& answer,
                  const Group& group);

/// Nothing unless there are two intervals to compare.
std::optional<Figure> welfare_chart(const arise::Result& result, const arise::Options& options);

}  // namespace command
