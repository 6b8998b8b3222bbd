cmake_minimum_required(VERSION 3.25)
project(sketchdb VERSION 0.1.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(SKETCHDB_WERROR "Treat warnings in the source as errors" OFF)
set(SKETCHDB_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
if(SKETCHDB_SANITIZE)
  add_compile_options(-fsanitize=${SKETCHDB_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SKETCHDB_SANITIZE})
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 reports it falsely inside std::string.
endif()

# Packing a string_view's two words into one vector stalls the hot path on the stores before it.
add_compile_options(-fno-tree-slp-vectorize)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
# A program that embeds the library links the first list, and none of what only the agent uses.
set(EMBEDDED_MODULES libcrypto libxxhash libzstd re2 sqlite3 yaml-cpp)
pkg_check_modules(SKETCHDB_EMBEDDED REQUIRED IMPORTED_TARGET ${EMBEDDED_MODULES})
pkg_check_modules(SKETCHDB_AGENT REQUIRED IMPORTED_TARGET
  libcurl libisal libssl prometheus-cpp-core rdkafka)
find_library(CCTZ cctz REQUIRED)

# A folder may include only from those before it; tests/test_layout.py checks that.
set(FOLDERS sketches model store query sources sinks agent audit library)
list(TRANSFORM FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE PATTERNS)
file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS ${PATTERNS})

add_library(sketchdb_core STATIC ${CORE_SOURCES})
target_include_directories(sketchdb_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(sketchdb_core
  PUBLIC Threads::Threads $<BUILD_INTERFACE:fmt::fmt>
  PRIVATE fmt::fmt simdjson::simdjson PkgConfig::SKETCHDB_EMBEDDED ${CCTZ}
    $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:FastFloat::fast_float>
    $<BUILD_INTERFACE:PkgConfig::SKETCHDB_AGENT>)
include(cmake/embed.cmake)
embed(sketchdb_core model/presets.cpp.in STEM configs/presets/*.yaml)
embed(sketchdb_core agent/page_files.cpp.in FILENAME
  agent/page/*.html agent/page/*.css agent/page/*.js agent/page/*.svg)

# xxHash picks its vector code at run time only where it was built to.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES xxhash)
check_cxx_symbol_exists(XXH3_128bits_update_dispatch xxh_x86dispatch.h HAVE_XXHASH_DISPATCH)
if(HAVE_XXHASH_DISPATCH)
  set_property(SOURCE sources/fingerprint.cpp PROPERTY COMPILE_DEFINITIONS SKETCHDB_XXHASH_DISPATCH)
endif()

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS cli/*.cpp)
add_executable(sketchdb ${CLI_SOURCES})
target_link_libraries(sketchdb PRIVATE sketchdb_core Boost::headers)
if(NOT SKETCHDB_SANITIZE)
  # Cells are made on one thread and freed on another, which glibc's allocator does under a lock.
  find_library(MIMALLOC mimalloc REQUIRED)
  target_link_libraries(sketchdb PRIVATE -Wl,--push-state,--no-as-needed ${MIMALLOC} -Wl,--pop-state)
endif()
set_property(SOURCE cli/main.cpp cli/manual.cpp agent/metrics.cpp
  PROPERTY COMPILE_DEFINITIONS SKETCHDB_VERSION="${PROJECT_VERSION}")

# The benchmark's own programs are built only when asked for by name.
set(PROGRAMS sketchdb)
file(GLOB BENCH_SOURCES CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS BENCH_SOURCES)
  cmake_path(GET source STEM program)
  add_executable(${program} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${program} PRIVATE sketchdb_core)
  list(APPEND PROGRAMS ${program})
endforeach()

# The tests build the example against an installed copy. This tells the linter and editors of it.
add_executable(requests EXCLUDE_FROM_ALL examples/embedded/requests.cpp)
target_include_directories(requests PRIVATE include)
target_link_libraries(requests PRIVATE sketchdb_core)

foreach(target sketchdb_core ${PROGRAMS})
  # Fused multiply-adds would make answers differ between x86-64 and arm64.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -ffp-contract=off)
  set_property(TARGET ${target} PROPERTY COMPILE_WARNING_AS_ERROR ${SKETCHDB_WERROR})
endforeach()

include(cmake/install.cmake)
include(cmake/deb.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
