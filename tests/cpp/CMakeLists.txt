# The test programs. pytest builds and runs them; see builds.py.
cmake_minimum_required(VERSION 3.18...4.0)
project(fewhue_tests LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Werror)
endif()

option(FEWHUE_UNITY "Compile each folder of the core as one file" ON)

# The example adds the library as an application would.
get_filename_component(FEWHUE_CHECKOUT ../.. ABSOLUTE)
set(FEWHUE_INSTALL ON CACHE BOOL "")
set(FEWHUE_IMAGEQUANT ON CACHE BOOL "")
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
add_subdirectory(${FEWHUE_CHECKOUT}/examples/cpp example)

if(FEWHUE_UNITY)
  include(unity.cmake)
  compile_folders_as_one(fewhue)
  compile_folders_as_one(imagequant)
endif()
target_precompile_headers(fewhue PRIVATE
  <algorithm> <atomic> <cmath> <numeric> <thread> <fewhue/fewhue.hpp>)
file(GLOB kernels ${FEWHUE_CHECKOUT}/cpp/src/simd/*.cpp)
set_property(SOURCE ${kernels} TARGET_DIRECTORY fewhue PROPERTY SKIP_PRECOMPILE_HEADERS ON)

find_package(Threads REQUIRED)
link_libraries(fewhue::fewhue Threads::Threads)

add_executable(checks checks.cpp)
add_executable(digests digests.cpp)

# Built on request only.
add_executable(fuzz_api EXCLUDE_FROM_ALL ../fuzz/fuzz_api.cpp)
target_include_directories(fuzz_api PRIVATE .)
target_link_options(fuzz_api PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_api PRIVATE fewhue::imagequant png z)

# It takes the library's objects, as it also tests what a shared library hides.
add_executable(writers EXCLUDE_FROM_ALL writers.cpp compressing.cpp tagging.cpp $<TARGET_OBJECTS:fewhue>)
target_include_directories(writers PRIVATE ${FEWHUE_CHECKOUT}/cpp/src)
target_link_libraries(writers PRIVATE png z)

foreach(program subject_score broken_precondition)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_include_directories(${program} PRIVATE ${FEWHUE_CHECKOUT}/cpp/src)
endforeach()

add_executable(digests_emulated_avx512 EXCLUDE_FROM_ALL digests.cpp emulated_avx512/dispatch.cpp)
target_include_directories(digests_emulated_avx512 PRIVATE
  emulated_avx512 ${FEWHUE_CHECKOUT}/cpp/src)
# Checking every temporary of the emulation is too slow; loads and stores are still checked.
target_compile_options(digests_emulated_avx512 PRIVATE -O2 -ffp-contract=off -Wno-psabi
  -fno-sanitize=undefined -fno-sanitize-coverage=inline-8bit-counters,pc-table -mllvm -asan-stack=0)
