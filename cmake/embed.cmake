# embed(TARGET TEMPLATE PART GLOB...): compiles TEMPLATE, a .cpp.in, into TARGET, with @FILES@ as a
# list of {name, text}. PART says which part of a path is its name: STEM or FILENAME.
function(embed target template part)
  file(GLOB paths CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  foreach(path IN LISTS paths)
    cmake_path(GET path ${part} name)
    file(READ ${path} text)
    string(APPEND FILES "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  cmake_path(GET template STEM stem)
  configure_file(${template} ${stem}.cpp @ONLY)
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${stem}.cpp)
endfunction()
