/* The functions of a body of code, each scanned when it is first asked for. Not thread-safe. */
#pragma once

#include "base/map.h"
#include "code/boundaries.h"
#include "code/function.h"

/* Must not move once it has been asked. */
struct hl_functions {
    struct hl_code code;
    struct hl_boundaries boundaries; /* for the owner to fill in */
    struct hl_map scanned;           /* by start */
    struct hl_arena arena;
};

struct hl_functions hl_functions_make(struct hl_code code);

/* The one that holds an address, with the jumps that come back from its cold parts. */
const struct hl_function *hl_functions_at(struct hl_functions *functions, uint64_t address,
                                          struct hl_error *error);

void hl_functions_free(struct hl_functions *functions);
