/* Lists a type's members and holes, with the cost and the use of each. */
#pragma once

#include "analysis/layout/type_layout.h"
#include "analysis/layout/visits.h"

struct hl_rows_request {
    const struct hl_subject *subject;
    const struct hl_visits *visits;
    size_t event; /* that shares are of */
    uint64_t event_weight;
    const uint64_t *new_offsets;   /* for each declared member; NULL if they stay */
    const bool *is_cold;           /* likewise; NULL without a split */
    const uint64_t *split_offsets; /* likewise */
};

/* False when memory runs out. */
bool hl_layout_rows_make(const struct hl_rows_request *request, struct hl_arena *arena,
                         struct hl_type_layout *layout);
