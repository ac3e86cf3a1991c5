hwlens_module(record USES count process symbols)

file(RELATIVE_PATH private_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/hwlens)
set_source_files_properties(heap/preload.c PROPERTIES
  COMPILE_DEFINITIONS HWLENS_PRIVATE_LIBRARY_FOLDER="${private_libraries}")

if(TARGET Zydis::Zydis)
  target_link_libraries(hwlens_record PUBLIC Zydis::Zydis)
  target_compile_definitions(hwlens_record PUBLIC HL_HAVE_ZYDIS)
endif()
