# Given to a wheel's build as CMAKE_PROJECT_fewhue_INCLUDE, to shorten it.
include(${CMAKE_CURRENT_LIST_DIR}/../cpp/unity.cmake)
cmake_language(DEFER CALL compile_folders_as_one fewhue)
