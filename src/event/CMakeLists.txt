hwlens_module(event USES catalog machine)
