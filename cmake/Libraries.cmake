# The public libraries, made of the modules' objects. They are hwlens::hwlens and hwlens::profile,
# and the same with -static, both to those who install this project and to those who embed it.

# hwlens_library(NAME FILE MODULES module... [NEEDS library...] [AFTER name] [PRIVATE target...])
function(hwlens_library name file)
  cmake_parse_arguments(LIBRARY "" "AFTER" "MODULES;NEEDS;PRIVATE" ${ARGN})
  list(TRANSFORM LIBRARY_MODULES REPLACE ".+" "$<TARGET_OBJECTS:hwlens_\\0>" OUTPUT_VARIABLE objects)
  add_library(lib${file} SHARED ${objects})
  add_library(lib${file}-static STATIC ${objects})
  foreach(kind "" -static)
    set(target lib${file}${kind})
    add_library(hwlens::${name}${kind} ALIAS ${target})
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}${kind}
      LINKER_LANGUAGE C
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    install(TARGETS ${target} EXPORT hwlens)
  endforeach()

  set(exports ${PROJECT_SOURCE_DIR}/cmake/${file}.map)
  set_target_properties(lib${file} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
  target_link_options(lib${file} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  target_link_libraries(lib${file} PRIVATE ${LIBRARY_PRIVATE})
  if(LIBRARY_AFTER)
    target_link_libraries(lib${file} INTERFACE lib${LIBRARY_AFTER})
    target_link_libraries(lib${file}-static INTERFACE lib${LIBRARY_AFTER}-static)
  endif()
  target_link_libraries(lib${file}-static INTERFACE ${LIBRARY_NEEDS})

  list(TRANSFORM LIBRARY_NEEDS PREPEND -l)
  list(JOIN LIBRARY_NEEDS " " private_flags)
  set(pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH headers ${pkgconfig} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${file}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

hwlens_library(hwlens hwlens MODULES ${HWLENS_CORE_MODULES} NEEDS m pthread
  PRIVATE m Threads::Threads)

if(NOT HWLENS_CORE_ONLY)
  set(needs dw elf zstd z lzma bz2 iberty)
  if(TARGET Zydis::Zydis)
    list(APPEND needs Zydis)
  endif()
  if(TARGET PkgConfig::ISAL)
    list(APPEND needs isal)
  endif()
  # The shared library has a hidden copy of the core modules that it uses, since libhwlens exports
  # only its public functions.
  hwlens_library(profile hwlens-profile MODULES ${HWLENS_PROFILE_MODULES} NEEDS ${needs}
    AFTER hwlens PRIVATE hwlens_profile)
endif()
