#pragma once

#include "command/request.hpp"

namespace command {

namespace exit_code {
inline constexpr int done = 0;
inline constexpr int bad_input = 2;
inline constexpr int failed_run = 3;
inline constexpr int interrupted = 130;
}  // namespace exit_code

/// `solve`, `audit` and `verify`, which run a simulator.
int simulate(const Request& request);
int ask(const Request& request);
int tell(const Request& request);
int status(const Request& request);

}  // namespace command
