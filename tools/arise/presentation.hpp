#pragma once

#include <arise/arise.hpp>
#include <arise/io/history.hpp>

#include "request.hpp"
#include "setup.hpp"

namespace command {

/// A report must not replace the run's other files, nor turn out to be unwritable after the run.
void check_report_path(const Request& request);

/// Prints the result, in words or as JSON, and writes the report if one was asked for. `verdicts`
/// are a journal's.
void present(const Request& request, const arise::io::GameDescription& game,
             const arise::AnySolver& solver, const std::string& rule, const arise::Result& result,
             const std::vector<arise::Query>& pending = {},
             std::vector<arise::io::Json> verdicts = {});

/// Prints what can be said without the solver, which leaves out the gains.
void print_result(const Request& request, const arise::io::GameDescription& game,
                  const arise::Result& result, const arise::Options& options);

/// Says on standard error how far the default budget has grown for a check, if it has.
void note_default_budget(const Search& search, const arise::AnySolver& solver);

/// Says on standard error which options come from the journal, if any do.
void note_kept_options(const Request& request, const Search& search);

/// Says on standard error how many of the journal's calls count, unless all do.
void note_what_counts(const arise::io::History& history, const arise::AnySolver& solver);

}  // namespace command
