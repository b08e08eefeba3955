#pragma once

#include "request.hpp"

namespace command {

namespace exit_code {
inline constexpr int done = 0;
inline constexpr int bad_input = 2;
inline constexpr int failed_run = 3;
inline constexpr int interrupted = 130;
}  // namespace exit_code

/// `solve`, `audit` and `verify`, which run a simulator.
int simulate(const Request& request);

// For a simulator that runs elsewhere.
int ask(const Request& request);
int tell(const Request& request);

// For looking at a study, and mending it.
int status(const Request& request);
int export_table(const Request& request);
int import_table(const Request& request);
int withdraw(const Request& request);

}  // namespace command
