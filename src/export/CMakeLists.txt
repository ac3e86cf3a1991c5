hwlens_module(export USES analysis render LIBRARIES PkgConfig::ZLIB)
