find_package(Threads REQUIRED)
if(HWLENS_CORE_ONLY)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# libiberty comes as a static library, with no pkg-config file.
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty REQUIRED)
add_library(Iberty::Iberty INTERFACE IMPORTED)
target_link_libraries(Iberty::Iberty INTERFACE ${IBERTY_LIBRARY})
target_include_directories(Iberty::Iberty INTERFACE ${IBERTY_INCLUDE_DIR})

# Gives Zydis::Zydis. Without it, everything works but timer sampling.
find_package(zydis 4 QUIET CONFIG)
