# The library, its headers, and the packages that find_package and pkg-config read.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(FEWHUE_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/fewhue)
# Source written for an earlier release still builds. The shared library's version guards its ABI.
write_basic_package_version_file(fewhue-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS fewhue EXPORT fewhue-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/fewhue TYPE INCLUDE)
install(EXPORT fewhue-targets NAMESPACE fewhue:: DESTINATION ${FEWHUE_PACKAGE_DIR})
install(FILES cmake/fewhue-config.cmake ${PROJECT_BINARY_DIR}/fewhue-config-version.cmake
  DESTINATION ${FEWHUE_PACKAGE_DIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/licenses/fewhue)

file(RELATIVE_PATH FEWHUE_PC_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(BUILD_SHARED_LIBS)
  set(FEWHUE_PC_FLAGS -DFEWHUE_SHARED)
else()
  # A C compiler does not link C++'s own library.
  set(FEWHUE_PC_LIBS ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER FEWHUE_PC_LIBS INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(TRANSFORM FEWHUE_PC_LIBS PREPEND -l)
  string(JOIN " " FEWHUE_PC_LIBS ${FEWHUE_PC_LIBS} -pthread)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    string(APPEND FEWHUE_PC_LIBS " -Wl,--gc-sections")
  endif()
endif()
configure_file(cmake/fewhue.pc.in fewhue.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fewhue.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
