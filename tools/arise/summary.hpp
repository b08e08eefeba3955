#pragma once

#include <optional>
#include <string>

#include "tables.hpp"

// The answer and how far to trust it, in words.
namespace command {

/// As `--strategies` takes them, in quotes for a shell.
std::string as_option(const arise::Strategies& strategies);

bool meets_target(const arise::Result& result, const arise::Options& options);

std::string verdict_sentence(const arise::io::GameDescription& game, const arise::Result& result,
                             const arise::Options& options);

/// What the target still needs, with the noise behind that, if the budget cannot pay for it.
std::optional<std::string> shortfall(const arise::Result& result, const arise::Options& options);

/// Labelled sentences.
Rows summary(const arise::io::GameDescription& game, const arise::Result& result,
             const arise::Options& options);

}  // namespace command
