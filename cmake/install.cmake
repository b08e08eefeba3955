include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/arise)
write_basic_package_version_file(arise-config-version.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)

install(TARGETS arise EXPORT arise-targets)
install(EXPORT arise-targets NAMESPACE arise:: DESTINATION ${package_folder})
install(FILES cmake/arise-config.cmake cmake/compiled.cmake
              ${PROJECT_BINARY_DIR}/arise-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY include/arise TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
