# Settings for this project's own programs. None of them reaches a user of arise::arise.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(ARISE_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
find_package(OpenMP QUIET COMPONENTS CXX)

add_library(arise_flags INTERFACE)
target_link_libraries(arise_flags INTERFACE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # g++ 12 sees faults that are not there in its own intrinsics and in Eigen's allocator.
  target_compile_options(arise_flags INTERFACE -Wall -Wextra -Wpedantic -Wshadow
                         "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-array-bounds;-Wno-use-after-free>"
                         $<$<BOOL:${ARISE_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
target_link_libraries(arise_compiled PRIVATE arise_flags)
set_target_properties(arise_compiled PROPERTIES CXX_EXTENSIONS OFF)

add_library(arise_own INTERFACE)
target_link_libraries(arise_own INTERFACE arise::compiled arise_flags)

# libcsv has no CMake package.
find_path(LIBCSV_INCLUDE_DIR csv.h)
find_library(LIBCSV_LIBRARY csv)
if(LIBCSV_INCLUDE_DIR AND LIBCSV_LIBRARY)
  add_library(arise_libcsv INTERFACE)
  target_include_directories(arise_libcsv SYSTEM INTERFACE ${LIBCSV_INCLUDE_DIR})
  target_link_libraries(arise_libcsv INTERFACE ${LIBCSV_LIBRARY})
endif()
