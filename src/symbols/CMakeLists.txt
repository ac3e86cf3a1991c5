hwlens_module(symbols USES base code LIBRARIES PkgConfig::ELFUTILS Iberty::Iberty PkgConfig::ZSTD
  PkgConfig::ZLIB PkgConfig::LZMA ${CMAKE_DL_LIBS})
if(TARGET PkgConfig::ISAL)
  target_link_libraries(hwlens_symbols PUBLIC PkgConfig::ISAL)
  target_compile_definitions(hwlens_symbols PRIVATE HL_HAVE_ISAL)
endif()
