# Builds the files of agent/page into the program.
file(GLOB PAGE_PATHS CONFIGURE_DEPENDS
  agent/page/*.html agent/page/*.css agent/page/*.js agent/page/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PAGE_PATHS})
foreach(path IN LISTS PAGE_PATHS)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND PAGE_FILES "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
configure_file(agent/page_files.cpp.in page_files.cpp @ONLY)
target_sources(sketchdb_core PRIVATE ${PROJECT_BINARY_DIR}/page_files.cpp)
