hwlens_module(profile USES api analysis record)
