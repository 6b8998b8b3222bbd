find_package(doctest REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC sketchdb_core doctest::doctest ZLIB::ZLIB)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One program for each folder of the source. Test code itself is not worth optimising for long.
foreach(folder IN LISTS FOLDERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_support)
    target_compile_options(test_${folder} PRIVATE -O1)
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()

# Programs that the Python tests drive.
file(GLOB tools CONFIGURE_DEPENDS tools/*.cpp)
foreach(source IN LISTS tools)
  cmake_path(GET source STEM tool)
  add_executable(${tool} ${source})
  target_link_libraries(${tool} PRIVATE sketchdb_core)
endforeach()

add_library(c11_threads OBJECT c11_threads.cpp)
if(SKETCHDB_SANITIZE STREQUAL thread)
  target_link_libraries(sketchdb PRIVATE c11_threads)
endif()
