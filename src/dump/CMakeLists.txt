hwlens_module(dump USES perfdata render)
