# Each file under commands/ defines one command; see command.h.
file(GLOB command_sources CONFIGURE_DEPENDS commands/*.c)
foreach(source IN LISTS command_sources)
  get_filename_component(name ${source} NAME_WE)
  string(APPEND declarations "extern const struct hl_command hl_command_${name};\n")
  string(APPEND entries "    &hl_command_${name},\n")
endforeach()
file(CONFIGURE OUTPUT command_list.c CONTENT [[
#include "cli/command.h"

@declarations@
const struct hl_command *const hl_commands[] = {
@entries@    0,
};
]])

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(hwlens ${sources} ${command_sources} ${CMAKE_CURRENT_BINARY_DIR}/command_list.c)
# libc comes first, since it has libm's frexp and ldexp too.
target_link_libraries(hwlens PRIVATE c hwlens_modules)
set_target_properties(hwlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  HWLENS_STATIC_DEPENDENCIES ${HWLENS_STATIC_DEPENDENCIES})

# libarchive's tar writer shares a file with a list of all formats, which need XML and cryptography.
target_link_options(hwlens PRIVATE LINKER:--gc-sections)

# Binding at the start is cheaper than binding in both processes after a fork.
target_link_options(hwlens PRIVATE LINKER:-z,now)

# See lazy_libraries.c. The installed libraries link both as usual, so packages depend on them.
target_link_options(hwlens PRIVATE LINKER:--as-needed)
if(HWLENS_SANITIZE)
  # Relocating the sanitizers' tables takes a third of a short run, and the tests make thousands.
  target_link_options(hwlens PRIVATE -no-pie)
endif()
if(HWLENS_STATIC_DEPENDENCIES)
  set_property(SOURCE lazy_libraries.c APPEND PROPERTY COMPILE_DEFINITIONS HL_LOADS_LIBM)
endif()
if(HWLENS_STATIC_DEPENDENCIES AND TARGET Zydis::Zydis)
  get_target_property(kind Zydis::Zydis TYPE)
  if(kind STREQUAL SHARED_LIBRARY)
    set_property(SOURCE lazy_libraries.c APPEND PROPERTY COMPILE_DEFINITIONS
      HL_ZYDIS_FILE="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")
  endif()
endif()
if(HWLENS_STATIC_DEPENDENCIES AND ISAL_LINK_LIBRARIES MATCHES "\\.so$" AND ISAL_VERSION MATCHES "^2")
  set_property(SOURCE lazy_libraries.c APPEND PROPERTY COMPILE_DEFINITIONS
    HL_ISAL_FILE="libisal.so.2")
endif()
