# Loaded into other people's programs, so it links none of our modules and no sanitizer, and it is
# optimised in every kind of build.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize|frame-pointer")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hwlens-heap MODULE ${sources})
target_include_directories(hwlens-heap PRIVATE ${PROJECT_SOURCE_DIR}/src)
# -fexceptions lets std::bad_alloc pass through operator new.
target_compile_options(hwlens-heap PRIVATE -O2 -fexceptions -ftls-model=initial-exec -fno-plt
  -fno-builtin-malloc -fno-builtin-calloc)
target_link_options(hwlens-heap PRIVATE -static-libgcc LINKER:-z,now LINKER:-z,nodelete)
target_link_libraries(hwlens-heap PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hwlens-heap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(hwlens hwlens-heap)

install(TARGETS hwlens-heap LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hwlens)
