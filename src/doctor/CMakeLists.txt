hwlens_module(doctor USES profile LIBRARIES PkgConfig::LIBARCHIVE)

# What its workloads must measure holds for optimised code.
set_source_files_properties(self_test.c PROPERTIES COMPILE_OPTIONS -O2)
