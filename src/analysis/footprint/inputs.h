/* Gives the estimators what they need of a session: numbered rows, instructions and caches. */
#pragma once

#include "analysis/footprint/estimate.h"
#include "analysis/footprint/reservoir.h"
#include "analysis/session/session.h"

struct hl_estimate_inputs {
    struct hl_estimate_input input;
    struct hl_map rows; /* the values of the key `data`; an entry's index is the row's number */
    struct hl_arena arena;
};

/* For accesses of one event, in order. False when memory runs out. Free them either way. */
bool hl_estimate_inputs_make(struct hl_estimate_inputs *inputs, const struct hl_session *session,
                             const struct hl_kept_access *accesses, size_t count);
void hl_estimate_inputs_free(struct hl_estimate_inputs *inputs);
