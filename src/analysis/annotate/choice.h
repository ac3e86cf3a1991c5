/* Which functions `annotate` shows. */
#pragma once

#include "analysis/annotate/functions.h"
#include "analysis/annotate/names.h"

enum { HL_MOST_INLINED_FRAMES = 64 };

struct hl_chosen_function {
    const struct hl_sampled_function *function;
    const char *inlined; /* only the code of this inlined function is wanted; NULL for all */
};

struct hl_chosen_functions HL_ARRAY_OF(struct hl_chosen_function);

/*
 * The functions of that name, their clones, and those that it was inlined into. For NULL, the
 * costliest with its clones. Fails when there is none.
 */
bool hl_choose_functions(const struct hl_sampled_functions *functions, const char *name,
                         struct hl_chosen_functions *chosen, struct hl_error *error);
