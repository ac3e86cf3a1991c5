hwlens_module(unwind USES code sample symbols)
