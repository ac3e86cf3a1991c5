hwlens_module(render USES base metric perfdata)
