cmake_minimum_required(VERSION 3.21)
project(arise VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Nash equilibria of games whose payoffs come from a noisy simulator")

include(GNUInstallDirs)

# Asking find_package for 3.4 would reject Eigen 5.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "arise needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
  endif()
endif()
find_package(Threads REQUIRED)

add_library(arise INTERFACE)
add_library(arise::arise ALIAS arise)
target_compile_features(arise INTERFACE cxx_std_20)
target_include_directories(arise INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(arise INTERFACE Eigen3::Eigen Threads::Threads)

include(cmake/compiled.cmake)
arise_add_compiled(${PROJECT_SOURCE_DIR}/include)

option(ARISE_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
if(ARISE_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "Only the library is set up: the command, examples and tests need Linux")
  return()
endif()

option(BUILD_TESTING "Build the tests" ON)
option(ARISE_EXAMPLES "Build the examples and the demonstrations" ${BUILD_TESTING})
option(ARISE_COMMAND "Build and install the arise command" ON)
option(ARISE_BENCHMARKS "Build the speed benchmarks" OFF)
include(cmake/own_targets.cmake)

if(BUILD_TESTING)
  enable_testing()
endif()
if(ARISE_COMMAND OR ARISE_EXAMPLES OR ARISE_BENCHMARKS)
  add_subdirectory(tools)
endif()
if(ARISE_EXAMPLES)
  add_subdirectory(examples)
endif()
add_subdirectory(bench)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
