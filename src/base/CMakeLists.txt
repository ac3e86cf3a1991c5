hwlens_module(base LIBRARIES Threads::Threads m)
