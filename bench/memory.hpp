#pragma once

#include <fstream>
#include <string>

namespace bench {

/// Of the whole process so far, on Linux; 0 elsewhere.
inline double peak_megabytes() {
  // getrusage would also count the program that started this one.
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

}  // namespace bench
