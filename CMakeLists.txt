cmake_minimum_required(VERSION 3.22)
project(hwlens VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "CPU performance counters and memory-access profiling for Linux")

option(HWLENS_CORE_ONLY "Build only what needs nothing but libc: events, metrics, counting" OFF)
option(HWLENS_TESTS "Build the tests" OFF)
option(HWLENS_BENCH "Build the programs that the benchmarks use" OFF)
option(HWLENS_WERROR "Treat compiler warnings as errors" OFF)
set(HWLENS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Module.cmake)

# A module may include only those before it. tests/cli/test_layering.py reads these three lines.
set(HWLENS_CORE_MODULES base print machine catalog event metric count browse api)
set(HWLENS_PROFILE_MODULES sample perfdata process code symbols unwind record analysis profile)
set(HWLENS_COMMAND_MODULES import topdown render export dump doctor terminal)

set(folders ${HWLENS_CORE_MODULES} pfm)
if(NOT HWLENS_CORE_ONLY)
  list(APPEND folders ${HWLENS_PROFILE_MODULES} ${HWLENS_COMMAND_MODULES} cli)
  if(CMAKE_SIZEOF_VOID_P EQUAL 8)
    list(APPEND folders heaptrace)
  endif()
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(src/${folder})
endforeach()

include(cmake/Libraries.cmake)
include(cmake/Install.cmake)

if(HWLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HWLENS_BENCH)
  hwlens_tools(bench/tools bench)
endif()
