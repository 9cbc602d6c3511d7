# The C++ column of doors.py.
cmake_minimum_required(VERSION 3.18...4.0)
project(fewhue_bench LANGUAGES CXX)

add_subdirectory(.. fewhue)
add_executable(doors doors.cpp)
target_link_libraries(doors PRIVATE fewhue::fewhue)
