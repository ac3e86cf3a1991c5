hwlens_module(process USES perfdata)
