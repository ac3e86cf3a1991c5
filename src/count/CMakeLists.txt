hwlens_module(count USES metric event machine)
