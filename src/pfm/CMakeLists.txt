# The library and its headers have folders of their own, in the build tree and when installed, so
# that they replace the system's only for programs that ask.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hwlens-libpfm SHARED ${sources})
target_include_directories(hwlens-libpfm PUBLIC include)
target_link_libraries(hwlens-libpfm PRIVATE hwlens_event)
target_link_options(hwlens-libpfm PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections
  LINKER:--as-needed)
set_target_properties(hwlens-libpfm PROPERTIES
  OUTPUT_NAME pfm
  SOVERSION 4
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libpfm)

file(RELATIVE_PATH headers_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR}/hwlens-libpfm)
configure_file(hwlens-libpfm.pc.in hwlens-libpfm.pc @ONLY)

install(TARGETS hwlens-libpfm LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwlens-libpfm)
install(DIRECTORY include/perfmon DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hwlens-libpfm)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hwlens-libpfm.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
