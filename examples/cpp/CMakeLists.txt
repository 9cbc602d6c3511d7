cmake_minimum_required(VERSION 3.18...4.0)
project(quantize_ppm LANGUAGES CXX)

# Build fewhue from its source if -DFEWHUE_CHECKOUT=... says where; otherwise find it installed.
if(FEWHUE_CHECKOUT)
  add_subdirectory(${FEWHUE_CHECKOUT} fewhue)
else()
  find_package(fewhue 0.2 REQUIRED)
endif()

add_executable(quantize_ppm quantize_ppm.cpp)
target_link_libraries(quantize_ppm PRIVATE fewhue::fewhue)
