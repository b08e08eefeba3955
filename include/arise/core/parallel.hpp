#pragma once

#include <algorithm>
#include <concepts>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <arise/core/types.hpp>

namespace arise::detail {

/// Calls `work(first, count)` on consecutive tiles of [0, size), on OpenMP threads if the build has
/// them. The tiles do not depend on the number of threads, so neither do the results.
template <std::invocable<Index, Index> Work>
void for_each_tile(Index size, Index tile, const Work& work) {
  const Index tiles = (size + tile - 1) / tile;
  const auto run = [&](Index k) { work(k * tile, std::min(tile, size - k * tile)); };
#ifdef _OPENMP
  constexpr Index fewest_worth_sharing = 8;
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

/// Keeps Eigen from threading a product, which would round differently for each thread count.
template <std::invocable Work>
void on_one_thread(const Work& work) {
#ifdef _OPENMP
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  work();
  omp_set_num_threads(threads);
#else
  work();
#endif
}

}  // namespace arise::detail
