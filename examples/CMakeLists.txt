add_library(arise_suite STATIC EXCLUDE_FROM_ALL support/suite.cpp)
target_include_directories(arise_suite PUBLIC .)
target_link_libraries(arise_suite PUBLIC arise_own)

add_library(arise_engine STATIC EXCLUDE_FROM_ALL support/engine.cpp)
target_include_directories(arise_engine PUBLIC .)
target_link_libraries(arise_engine PUBLIC arise_own)

if(NOT ARISE_EXAMPLES)
  return()
endif()

find_package(CLI11 2 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
add_library(arise_plumbing INTERFACE)
target_link_libraries(arise_plumbing INTERFACE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

add_library(arise_game_example STATIC support/game_example.cpp support/heat_maps.cpp)
set_target_properties(arise_game_example PROPERTIES UNITY_BUILD ON)
target_link_libraries(arise_game_example PUBLIC arise_engine PRIVATE arise_plumbing)

add_custom_target(game_examples)
foreach(game saddle rps hotelling budget_allocation)
  add_executable(arise_${game} games/${game}.cpp)
  target_link_libraries(arise_${game} PRIVATE arise_game_example)
  add_dependencies(game_examples arise_${game})
endforeach()

foreach(sample first_solve own_game_and_kernel by_hand)
  add_executable(arise_${sample} docs/${sample}.cpp)
  target_link_libraries(arise_${sample} PRIVATE arise_own)
endforeach()
