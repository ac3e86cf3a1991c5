/* /tmp/perf-PID.map, in which JIT compilers list their code as "START SIZE NAME". */
#pragma once

#include "symbols/object_state.h"

/* False only when memory runs out. */
bool hl_jit_map_load(struct hl_object *object);
