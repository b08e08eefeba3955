# The tests use the games too.
file(GLOB games CONFIGURE_DEPENDS suite/*.cpp)
add_library(arise_suite STATIC EXCLUDE_FROM_ALL ${games})
set_target_properties(arise_suite PROPERTIES UNITY_BUILD ON)
target_include_directories(arise_suite PUBLIC .)
target_link_libraries(arise_suite PUBLIC arise_own)

if(NOT ARISE_BENCHMARKS)
  return()
endif()

find_package(benchmark REQUIRED)
foreach(program speed trials crowds scaling sweeps)
  add_executable(arise_${program} ${program}.cpp)
  target_link_libraries(arise_${program} PRIVATE arise_suite arise_tools)
endforeach()
target_link_libraries(arise_speed PRIVATE benchmark::benchmark)
