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
target_link_libraries(hwlens PRIVATE hwlens_modules)
set_target_properties(hwlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  HWLENS_STATIC_DEPENDENCIES ${HWLENS_STATIC_DEPENDENCIES})
