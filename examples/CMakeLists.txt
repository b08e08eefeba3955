add_library(arise_suite STATIC EXCLUDE_FROM_ALL support/suite.cpp)
target_include_directories(arise_suite PUBLIC .)
target_link_libraries(arise_suite PUBLIC arise_own)
