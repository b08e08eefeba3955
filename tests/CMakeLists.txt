find_package(Catch2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
if(NOT TARGET arise_libcsv)
  message(FATAL_ERROR "The tests need libcsv (on Debian: libcsv-dev)")
endif()
include(Catch)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(arise_tests ${test_sources})
target_link_libraries(arise_tests PRIVATE arise_suite Catch2::Catch2WithMain
                                          nlohmann_json::nlohmann_json arise_libcsv)
target_include_directories(arise_tests PRIVATE .)
target_compile_definitions(arise_tests PRIVATE ARISE_CATCH2_MAJOR=${Catch2_VERSION_MAJOR}
                                               ARISE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
# Most of a file's compile time is the library, so the files share two translation units.
list(LENGTH test_sources count)
math(EXPR half "(${count} + 1) / 2")
set_target_properties(arise_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${half})

catch_discover_tests(arise_tests TEST_SPEC "~[statistics]" PROPERTIES LABELS unit)
catch_discover_tests(arise_tests TEST_SPEC "[statistics]" PROPERTIES LABELS statistics)

foreach(route package subdirectory fetch)
  add_test(NAME "a consumer builds by way of ${route}"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh ${route} ${PROJECT_SOURCE_DIR}
                   ${CMAKE_CURRENT_BINARY_DIR}/consumer-${route})
  set_tests_properties("a consumer builds by way of ${route}" PROPERTIES LABELS packaging)
endforeach()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  foreach(flag -ffast-math -ffinite-math-only)
    add_test(NAME "the compiler refuses ${flag}"
             COMMAND ${CMAKE_CXX_COMPILER} ${flag} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
                     -x c++ ${PROJECT_SOURCE_DIR}/include/arise/core/ieee.hpp)
    set_tests_properties("the compiler refuses ${flag}"
                         PROPERTIES PASS_REGULAR_EXPRESSION "arise uses infinities" LABELS packaging)
  endforeach()
endif()

if(NOT ARISE_EXAMPLES)
  return()
endif()

function(expect_output name pattern)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}" LABELS samples)
endfunction()
expect_output("the first solve finds Cournot's equilibrium" "^\\(0.4, 0.4\\).*at most" example_first_solve)
expect_output("the sample game and kernel find their equilibrium" "^\\(23, 1\\)" example_own_game_and_kernel)
expect_output("the drivers share out the roads" "^shares +0.4[0-9]* +0.4[0-9]* +0.[01].*nobody" example_crowd)
expect_output("the loop by hand finds the saddle point" "^\\(0.5, 0.5\\)" example_by_hand)
expect_output("a model of one's own leaves only defection" "^\\(1, 1\\) may be an equilibrium\n$" example_own_model)
expect_output("the saddle example finds the centre" "^\\(0.5, 0.5\\)" example_saddle)
expect_output("the rps example finds thirds" "^\\(.0.333333, 0.333333, 0.333333., .0.333333, 0.333333, 0.333333" example_rps)
expect_output("the hotelling example meets in the middle" "\\(.0.5, 0.5., .0.5, 0.5.\\)" example_hotelling)
expect_output("the budget example has no loss" "true loss of 0\n" example_budget_allocation)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB program_tests CONFIGURE_DEPENDS programs/test_*.py)
foreach(script ${program_tests})
  cmake_path(GET script STEM stem)
  add_test(NAME ${stem} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(${stem} PROPERTIES ENVIRONMENT ARISE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

if(TARGET arise_mpi)
  find_program(MPI_LAUNCHER mpiexec REQUIRED)
  expect_output("one solver rank feeds two simulator ranks" "target_reached.* from 2 simulator ranks"
                ${MPI_LAUNCHER} -n 3 $<TARGET_FILE:arise_mpi>)
  # Open MPI's settings for a small machine, shared memory only, and perhaps root.
  set(settings OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader
               OMPI_MCA_oob_tcp_if_include=lo OMPI_ALLOW_RUN_AS_ROOT=1
               OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 )
  set_tests_properties("one solver rank feeds two simulator ranks" PROPERTIES ENVIRONMENT "${settings}")
endif()
