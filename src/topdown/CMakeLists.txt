hwlens_module(topdown USES catalog metric)
