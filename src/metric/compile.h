/* Turns a library's entry into a program. */
#pragma once

#include "metric/program.h"

/* `parameter` replaces '?'. A cycle of references is an error that names it. */
const struct hl_program *hl_program_compile(struct hl_metric_library *library, uint32_t entry,
                                            const struct hl_metric_context *context,
                                            unsigned parameter, struct hl_arena *arena,
                                            struct hl_error *error);
