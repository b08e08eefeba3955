#pragma once

#include <arise/io/history.hpp>

#include "request.hpp"
#include "support/engine.hpp"

namespace command {

/// A report must not replace the run's other files, nor turn out to be unwritable after the run.
void check_report_path(const Request& request);

/// Writes the report, if one was asked for.
void write_report(const Request& request, const arise::io::GameDescription& game,
                  const examples::Engine& engine, const arise::Result& result);

/// In words or as JSON. `verdicts` are a journal's.
void print_result(const Request& request, const arise::io::GameDescription& game,
                  const arise::Result& result, const arise::Options& options,
                  const std::vector<arise::Query>& pending = {},
                  std::vector<arise::io::Json> verdicts = {});

/// Says on standard error how many of the journal's calls count, unless all do.
void note_what_counts(const arise::io::History& history, const examples::Engine& engine);

}  // namespace command
