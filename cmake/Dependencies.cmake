find_package(Threads REQUIRED)
if(HWLENS_CORE_ONLY)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

# Loading these libraries takes longer than everything else that `hwlens stat` does. So a program
# with the property HWLENS_STATIC_DEPENDENCIES takes their archives, where the system has them.
function(prefer_archives package)
  foreach(name IN LISTS ARGN)
    find_library(${name}_ARCHIVE lib${name}.a HINTS ${${package}_LIBDIR})
    mark_as_advanced(${name}_ARCHIVE)
    if(NOT ${name}_ARCHIVE)
      message(STATUS "No lib${name}.a: ${package} stays shared, and slows every start")
      return()
    endif()
    list(APPEND archives ${${name}_ARCHIVE})
  endforeach()
  get_target_property(shared PkgConfig::${package} INTERFACE_LINK_LIBRARIES)
  set(wanted "$<BOOL:$<TARGET_PROPERTY:HWLENS_STATIC_DEPENDENCIES>>")
  list(TRANSFORM archives REPLACE ".+" "$<${wanted}:\\0>")
  list(TRANSFORM shared REPLACE ".+" "$<$<NOT:${wanted}>:\\0>")
  set_property(TARGET PkgConfig::${package} PROPERTY INTERFACE_LINK_LIBRARIES ${archives} ${shared})
endfunction()

option(HWLENS_STATIC_DEPENDENCIES "Link the libraries that have archives into the command" ON)
prefer_archives(ELFUTILS dw elf z zstd lzma bz2)
prefer_archives(ZSTD zstd)
prefer_archives(JANSSON jansson)
prefer_archives(YAJL yajl_s)
prefer_archives(LIBARCHIVE archive acl z zstd lzma bz2)
prefer_archives(ZLIB z)

# libiberty comes as a static library, with no pkg-config file.
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty REQUIRED)
add_library(Iberty::Iberty INTERFACE IMPORTED)
target_link_libraries(Iberty::Iberty INTERFACE ${IBERTY_LIBRARY})
target_include_directories(Iberty::Iberty INTERFACE ${IBERTY_INCLUDE_DIR})

# Without it, zlib inflates debug information, at half the speed.
pkg_check_modules(ISAL QUIET IMPORTED_TARGET libisal)

# Gives Zydis::Zydis. Without it, everything works but timer sampling.
find_package(zydis 4 QUIET CONFIG)
