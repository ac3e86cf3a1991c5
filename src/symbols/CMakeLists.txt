hwlens_module(symbols USES base LIBRARIES PkgConfig::ELFUTILS Iberty::Iberty)
