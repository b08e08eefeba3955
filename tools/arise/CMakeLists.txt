file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(arise_command ${sources} ${PROJECT_SOURCE_DIR}/examples/support/child.cpp)
set_target_properties(arise_command PROPERTIES OUTPUT_NAME arise UNITY_BUILD ON
                                               UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(arise_command PRIVATE ARISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(arise_command PRIVATE arise_engine arise_plumbing arise_libcsv)
if(ARISE_INSTALL)
  install(TARGETS arise_command)
endif()
