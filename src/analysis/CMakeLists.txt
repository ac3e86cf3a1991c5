hwlens_module(analysis USES process symbols unwind)
