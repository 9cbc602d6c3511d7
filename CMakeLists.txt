cmake_minimum_required(VERSION 3.18...4.0)

file(STRINGS pyproject.toml FEWHUE_VERSION_LINE REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" FEWHUE_RELEASE "${FEWHUE_VERSION_LINE}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
project(fewhue VERSION ${FEWHUE_RELEASE} LANGUAGES CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" FEWHUE_TOP_LEVEL)
option(FEWHUE_PYTHON "Build the Python extension" OFF)
option(FEWHUE_IMAGEQUANT "Build the drop-in for libimagequant" OFF)
option(FEWHUE_INSTALL "Install the C++ library and its CMake package" ${FEWHUE_TOP_LEVEL})

if(FEWHUE_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(FEWHUE_PYTHON)
  # A wheel must not depend on the user's msvcp140.dll: std::mutex crashes with an older one.
  set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
endif()

find_package(Threads REQUIRED)

file(GLOB_RECURSE FEWHUE_SOURCES CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(fewhue ${FEWHUE_SOURCES})
add_library(fewhue::fewhue ALIAS fewhue)
target_include_directories(fewhue
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  PRIVATE cpp/src)
target_compile_features(fewhue PUBLIC cxx_std_17)
target_link_libraries(fewhue PRIVATE Threads::Threads)
set_target_properties(fewhue PROPERTIES
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  POSITION_INDEPENDENT_CODE ON)
if(BUILD_SHARED_LIBS)
  target_compile_definitions(fewhue PUBLIC FEWHUE_SHARED PRIVATE FEWHUE_BUILDING)
  # Before 1.0, a minor release may change the ABI.
  set_target_properties(fewhue PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(fewhue PRIVATE
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
endif()

# The same bytes everywhere need every float operation rounded as written.
if(MSVC)
  target_compile_options(fewhue PRIVATE /fp:precise /W3 /utf-8 /permissive-)
  target_compile_definitions(fewhue PRIVATE _CRT_SECURE_NO_WARNINGS)
  # clang-cl fuses multiplications and additions even under /fp:precise.
  target_compile_options(fewhue PRIVATE $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
  target_compile_options(fewhue PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow)
  # The scalar path is the reference for the vector paths, so the compiler must not make it one.
  set_source_files_properties(cpp/src/simd/scalar.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize")
endif()

# A program that links the static library gets only the functions that it can reach.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_compile_options(fewhue PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(fewhue PUBLIC LINKER:--gc-sections)
endif()
# These files do little for each pixel. At half the size, they cost a call a few percent at most.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT MSVC AND NOT FEWHUE_PYTHON)
  set(FEWHUE_COLD api/quantize methods/auto methods/auto/accents methods/method
    palette/design palette/entries palette/request)
  list(TRANSFORM FEWHUE_COLD REPLACE "(.+)" "cpp/src/\\1.cpp")
  set_source_files_properties(${FEWHUE_COLD} PROPERTIES COMPILE_OPTIONS -Os)
endif()

if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # GCC spills AVX registers with aligned moves to a stack that Windows does not align (bug 54412).
  target_compile_options(fewhue PRIVATE -Wa,-muse-unaligned-vector-move)
endif()

if(FEWHUE_INSTALL)
  include(cmake/install.cmake)
endif()

if(FEWHUE_IMAGEQUANT)
  include(cmake/imagequant.cmake)
endif()

if(FEWHUE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS python/bindings/module.cpp)
  target_link_libraries(_core PRIVATE fewhue::fewhue)
  target_compile_definitions(_core PRIVATE FEWHUE_VERSION="${PROJECT_VERSION}")
  if(MINGW)
    target_compile_definitions(_core PRIVATE $<$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>:MS_WIN64=>)
    target_link_options(_core PRIVATE -static)
  endif()
  install(TARGETS _core DESTINATION fewhue)
endif()
