hwlens_module(doctor USES profile)
