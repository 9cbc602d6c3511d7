# The drop-in for libimagequant: that library's C interface, over fewhue's public C++ API.
file(GLOB IMAGEQUANT_SOURCES CONFIGURE_DEPENDS cpp/imagequant/*.cpp)
add_library(imagequant SHARED ${IMAGEQUANT_SOURCES})
add_library(fewhue::imagequant ALIAS imagequant)
target_include_directories(imagequant INTERFACE ${PROJECT_SOURCE_DIR}/cpp/imagequant)
target_link_libraries(imagequant PRIVATE fewhue)
target_compile_options(imagequant PRIVATE $<TARGET_PROPERTY:fewhue,COMPILE_OPTIONS>)
set_target_properties(imagequant PROPERTIES
  CXX_EXTENSIONS OFF
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/imagequant
  SOVERSION 0)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(imagequant PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/imagequant.map")
endif()

if(FEWHUE_INSTALL)
  # A folder of its own, so that it shadows the system's library only when asked to.
  set(IMAGEQUANT_DIR ${CMAKE_INSTALL_LIBDIR}/fewhue-imagequant)
  if(BUILD_SHARED_LIBS)
    set_target_properties(imagequant PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/..)
  endif()
  install(TARGETS imagequant DESTINATION ${IMAGEQUANT_DIR})
  install(FILES cpp/imagequant/libimagequant.h DESTINATION ${IMAGEQUANT_DIR}/include)
  install(FILES cmake/imagequant.pc DESTINATION ${IMAGEQUANT_DIR}/pkgconfig)
endif()
