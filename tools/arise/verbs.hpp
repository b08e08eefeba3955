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

/// More calls of a journal's answer.
int measure(const Request& request);

// For a folder with a journal for each value of a parameter.
int sweep(const Request& request);
int sweep_status(const Request& request);
int export_sweep(const Request& request);

// For the estimated game.
int analyse(const Request& request);
int export_estimate(const Request& request);

// For a simulator that runs elsewhere.
int ask(const Request& request);
int tell(const Request& request);

// For looking at a study, and mending it.
int status(const Request& request);
int export_table(const Request& request);
int import_table(const Request& request);
int withdraw(const Request& request);

}  // namespace command
