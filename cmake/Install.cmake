# What `cmake --install` and the Debian package hold besides the libraries. Nothing in it names its
# prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)

set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/hwlens)
install(DIRECTORY include/hwlens TYPE INCLUDE)
install(EXPORT hwlens NAMESPACE hwlens:: FILE hwlens-config.cmake DESTINATION ${package_files})
write_basic_package_version_file(hwlens-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hwlens-config-version.cmake DESTINATION ${package_files})
if(HWLENS_CORE_ONLY)
  install(FILES LICENSE TYPE DOC RENAME copyright)
  return()
endif()

install(TARGETS hwlens)
install(FILES cmake/copyright TYPE DOC)
# It is there once scripts/import-catalog has run.
install(FILES ${PROJECT_BINARY_DIR}/share/hwlens/vendor.catalog OPTIONAL
  DESTINATION ${CMAKE_INSTALL_DATADIR}/hwlens)
install(FILES completions/hwlens.bash RENAME hwlens
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completions/hwlens.zsh RENAME _hwlens
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

find_program(SCDOC scdoc)
if(SCDOC)
  foreach(section 1 3)
    set(source ${PROJECT_SOURCE_DIR}/man/hwlens.${section}.scd)
    add_custom_command(OUTPUT hwlens.${section} DEPENDS ${source}
      COMMAND ${SCDOC} < ${source} > hwlens.${section})
    install(FILES ${PROJECT_BINARY_DIR}/hwlens.${section} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  endforeach()
  add_custom_target(hwlens-man ALL DEPENDS hwlens.1 hwlens.3)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The hwlens maintainers" CACHE STRING "Who answers for the package")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS OFF)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
  file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
