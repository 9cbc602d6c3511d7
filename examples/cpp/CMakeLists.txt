cmake_minimum_required(VERSION 3.18...4.0)
project(fewhue_examples LANGUAGES CXX)

# Build fewhue from its source if -DFEWHUE_CHECKOUT=... says where; otherwise find it installed.
if(FEWHUE_CHECKOUT)
  add_subdirectory(${FEWHUE_CHECKOUT} fewhue)
else()
  find_package(fewhue 0.3 REQUIRED)
endif()

foreach(example quantize_ppm png_and_gif)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE fewhue::fewhue)
endforeach()
