cmake_minimum_required(VERSION 3.25)
project(requests LANGUAGES CXX)

find_package(sketchdb 0.1 REQUIRED)

add_executable(requests requests.cpp)
target_link_libraries(requests PRIVATE sketchdb::sketchdb)
