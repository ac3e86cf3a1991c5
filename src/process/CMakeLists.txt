hwlens_module(process USES base)
