# The library, its header, and the package that find_package(fewhue) reads.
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
