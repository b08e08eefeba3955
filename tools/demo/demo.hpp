#pragma once

#include <string_view>

namespace tools {

/// The whole of the program for one published game. Returns the exit code.
int demonstrate(std::string_view game, int argc, char** argv);

}  // namespace tools
