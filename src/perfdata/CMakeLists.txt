hwlens_module(perfdata USES machine sample LIBRARIES PkgConfig::ZSTD)
