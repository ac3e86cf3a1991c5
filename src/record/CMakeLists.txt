hwlens_module(record USES count process symbols unwind)

file(RELATIVE_PATH private_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hwlens)
set_source_files_properties(heap/launch/preload.c PROPERTIES
  COMPILE_DEFINITIONS HWLENS_PRIVATE_LIBRARY_FOLDER="${private_libraries}")
