add_library(arise_suite STATIC EXCLUDE_FROM_ALL support/suite.cpp support/markets.cpp
                                                 support/traps.cpp support/crowds.cpp support/cases.cpp)
set_target_properties(arise_suite PROPERTIES UNITY_BUILD ON)
target_include_directories(arise_suite PUBLIC .)
target_link_libraries(arise_suite PUBLIC arise_own)

add_library(arise_engine STATIC EXCLUDE_FROM_ALL support/engine.cpp)
target_include_directories(arise_engine PUBLIC .)
target_link_libraries(arise_engine PUBLIC arise_own)

# libcsv has no CMake package. The tests use this target too.
find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(LIBCSV_INCLUDE_DIR AND LIBCSV_LIBRARY)
  add_library(arise_libcsv INTERFACE)
  target_include_directories(arise_libcsv SYSTEM INTERFACE ${LIBCSV_INCLUDE_DIR})
  target_link_libraries(arise_libcsv INTERFACE ${LIBCSV_LIBRARY})
endif()

if(NOT (ARISE_EXAMPLES OR ARISE_COMMAND OR ARISE_BENCHMARKS))
  return()
endif()

find_package(CLI11 2 QUIET)
find_package(fmt QUIET)
find_package(nlohmann_json 3.11 QUIET)
if(NOT (CLI11_FOUND AND fmt_FOUND AND nlohmann_json_FOUND AND TARGET arise_libcsv))
  string(CONCAT needs "CLI11, fmt, nlohmann/json and libcsv "
                      "(on Debian: libcli11-dev libfmt-dev nlohmann-json3-dev libcsv-dev)")
  if(ARISE_EXAMPLES OR ARISE_BENCHMARKS)
    message(FATAL_ERROR "The example programs need ${needs}")
  endif()
  message(WARNING "The arise command is left out; it needs ${needs}")
  return()
endif()
add_library(arise_plumbing INTERFACE)
target_link_libraries(arise_plumbing INTERFACE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

if(NOT ARISE_EXAMPLES)
  return()
endif()

# Every example calls the library itself, so they share one parse of it and one compiled solver.
target_precompile_headers(arise_engine PRIVATE <arise/arise.hpp> support/engine.hpp)

add_library(arise_game_example STATIC support/game_example.cpp support/heat_maps.cpp
                                      support/child.cpp)
set_target_properties(arise_game_example PROPERTIES UNITY_BUILD ON)
target_link_libraries(arise_game_example PUBLIC arise_engine PRIVATE arise_plumbing)

add_custom_target(game_examples)
foreach(game saddle rps hotelling budget_allocation)
  add_executable(arise_${game} games/${game}.cpp)
  target_link_libraries(arise_${game} PRIVATE arise_game_example)
  target_precompile_headers(arise_${game} REUSE_FROM arise_engine)
  add_dependencies(game_examples arise_${game})
endforeach()

foreach(sample first_solve own_game_and_kernel by_hand crowd)
  add_executable(arise_${sample} docs/${sample}.cpp)
  target_link_libraries(arise_${sample} PRIVATE arise_engine)
  target_precompile_headers(arise_${sample} REUSE_FROM arise_engine)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(arise_mpi cluster/mpi.cpp)
  target_link_libraries(arise_mpi PRIVATE arise_engine MPI::MPI_CXX)
endif()
