hwlens_module(symbols USES base code LIBRARIES PkgConfig::ELFUTILS Iberty::Iberty)
