hwlens_module(metric USES catalog event machine)
