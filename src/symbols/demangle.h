/* C++ and Rust linker names as people write them. This is slow, so keep the results. */
#pragma once

#include "base/arena.h"

/*
 * The name as perf prints it, without parameters, and with any "@plt" or version kept. Returns
 * `name` itself when it is not mangled, or when memory runs out.
 */
const char *hl_demangle(const char *name, struct hl_arena *arena);

/*
 * The same, but a C++ function has its parameters, which tell overloads apart, and is spelled as in
 * symbols/spelling.h. Its clones and cold parts read as it does.
 */
const char *hl_demangle_signature(const char *name, struct hl_arena *arena);
