find_package(Catch2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(Catch)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(arise_tests ${test_sources})
target_link_libraries(arise_tests PRIVATE arise_suite Catch2::Catch2WithMain
                                          nlohmann_json::nlohmann_json)
target_include_directories(arise_tests PRIVATE .)
target_compile_definitions(arise_tests PRIVATE ARISE_CATCH2_MAJOR=${Catch2_VERSION_MAJOR}
                                               ARISE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
# Most of a file's compile time is the library, so the files share two translation units.
list(LENGTH test_sources count)
math(EXPR half "(${count} + 1) / 2")
set_target_properties(arise_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${half})

catch_discover_tests(arise_tests TEST_SPEC "~[statistics]" PROPERTIES LABELS unit)
catch_discover_tests(arise_tests TEST_SPEC "[statistics]" PROPERTIES LABELS statistics)
