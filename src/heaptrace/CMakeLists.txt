# Loaded into other people's programs, whatever their libc. So it links nothing, exports nothing, has
# no sanitizer, and is optimised in every kind of build.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize|frame-pointer")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(hwlens-heap MODULE ${sources}
  ../record/heap/launch/environment.c ../record/heap/launch/obstacle.c)
target_include_directories(hwlens-heap PRIVATE ${PROJECT_SOURCE_DIR}/src)
# The unwind tables let std::bad_alloc pass through a hook.
target_compile_options(hwlens-heap PRIVATE -O2 -fasynchronous-unwind-tables -ftls-model=initial-exec
  -fno-stack-protector -fno-lto -U_FORTIFY_SOURCE
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-mno-outline-atomics>
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprfchw>)
set_source_files_properties(loader/libc.c PROPERTIES COMPILE_OPTIONS -ffreestanding)
target_link_options(hwlens-heap PRIVATE -nostdlib LINKER:-z,defs LINKER:-z,now LINKER:-z,initfirst
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hwlens-heap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(hwlens hwlens-heap)

install(TARGETS hwlens-heap LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwlens)
