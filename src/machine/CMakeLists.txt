hwlens_module(machine USES base)
if(HWLENS_SANITIZE)
  set_property(SOURCE workload.c APPEND PROPERTY COMPILE_DEFINITIONS HL_SANITIZED)
endif()
