find_package(benchmark REQUIRED)

add_executable(arise_speed speed.cpp)
target_link_libraries(arise_speed PRIVATE arise_own arise_plumbing benchmark::benchmark)

add_executable(arise_trials trials.cpp)
target_link_libraries(arise_trials PRIVATE arise_engine arise_suite arise_plumbing)

add_executable(arise_crowds crowds.cpp)
target_link_libraries(arise_crowds PRIVATE arise_suite arise_engine arise_plumbing)
