hwlens_module(print USES base)
