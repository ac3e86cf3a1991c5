hwlens_module(render USES base perfdata)
