#pragma once

#include <algorithm>
#include <concepts>
#include <exception>

#include <arise/core/types.hpp>

namespace arise::detail {

/// Calls `work(first, count)` on consecutive tiles of [0, size), on OpenMP threads if the build has
/// them. The tiles do not depend on the number of threads, so neither do the results.
template <std::invocable<Index, Index> Work>
void for_each_tile(Index size, Index tile, const Work& work,
                   [[maybe_unused]] Index fewest_worth_sharing = 8) {
  const Index tiles = (size + tile - 1) / tile;
  const auto run = [&](Index k) { work(k * tile, std::min(tile, size - k * tile)); };
#ifdef _OPENMP
  if (tiles >= fewest_worth_sharing) {
    std::exception_ptr error;
#pragma omp parallel for schedule(dynamic) default(none) shared(tiles, run, error)
    for (Index k = 0; k < tiles; ++k) {
      try {
        run(k);
      } catch (...) {
#pragma omp critical(arise_tile_error)
        error = std::current_exception();
      }
    }
    if (error) std::rethrow_exception(error);
    return;
  }
#endif
  for (Index k = 0; k < tiles; ++k) run(k);
}

}  // namespace arise::detail
