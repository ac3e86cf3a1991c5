/* The integer constant expressions of C, in unsigned 64-bit arithmetic. */
#pragma once

#include "import/libpfm/c/tokens.h"

/* Gives the value of a name, or with `is_size` that of `sizeof(NAME)`. False when it has none. */
struct hl_c_names {
    bool (*value)(const void *context, struct hl_span name, bool is_size, uint64_t *value);
    const void *context;
};

/* All of `tokens`, which must not be empty. */
bool hl_c_evaluate(struct hl_tokens tokens, struct hl_c_names names, uint64_t *value,
                   struct hl_error *error);
