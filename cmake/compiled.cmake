# arise::compiled is the same library, with the engine compiled once. It is built as a part of the
# user's own project, and so with their compiler and flags, if some target links to it.
function(arise_add_compiled include_folder)
  if(TARGET arise_compiled)
    return()
  endif()
  add_library(arise_compiled STATIC EXCLUDE_FROM_ALL ${include_folder}/arise/engine.cpp)
  add_library(arise::compiled ALIAS arise_compiled)
  target_compile_definitions(arise_compiled PUBLIC ARISE_COMPILED)
  target_link_libraries(arise_compiled PUBLIC arise::arise)
endfunction()
