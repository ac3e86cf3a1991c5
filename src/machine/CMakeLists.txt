hwlens_module(machine USES base)
