# The built-in tables are compiled by a program that runs during the build. In a cross build it
# runs under CMAKE_CROSSCOMPILING_EMULATOR, unless one that was built for the host is named.
set(HWLENS_COMPILE_DATA "" CACHE FILEPATH "A compile-data program that runs on the build machine")

set(data ${PROJECT_SOURCE_DIR}/data)
if(HWLENS_COMPILE_DATA)
  set(compile_data ${HWLENS_COMPILE_DATA})
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(FATAL_ERROR "A cross build needs CMAKE_CROSSCOMPILING_EMULATOR (such as qemu-aarch64), "
    "or HWLENS_COMPILE_DATA set to the compile-data program of a native build")
else()
  file(GLOB sources CONFIGURE_DEPENDS ${data}/compiler/*.c compile/*.c)
  add_executable(hwlens_compile_data ${sources} image.c)
  target_link_libraries(hwlens_compile_data PRIVATE hwlens_machine)
  set_target_properties(hwlens_compile_data PROPERTIES
    OUTPUT_NAME compile-data RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(CMAKE_CROSSCOMPILING)
    target_link_options(hwlens_compile_data PRIVATE -static)
  endif()
  set(compile_data hwlens_compile_data)
endif()

# In this order: formats come before the PMUs that use them.
set(tables)
foreach(folder formats models events metrics)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${data}/${folder}/*.txt)
  list(APPEND tables ${files})
endforeach()
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/)

set(built_in ${CMAKE_CURRENT_BINARY_DIR}/built_in_catalog.c)
add_custom_command(OUTPUT ${built_in}
  COMMAND ${compile_data} ${built_in} ${tables}
  DEPENDS ${compile_data} ${tables}
  COMMENT "Compiling the built-in tables"
  VERBATIM)

hwlens_module(catalog USES base SOURCES ${built_in})
