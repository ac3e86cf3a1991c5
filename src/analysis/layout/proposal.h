/* Decides whether to advise a new order or a split of a type, and says why or why not. */
#pragma once

#include "analysis/footprint/footprint.h"
#include "analysis/layout/type_layout.h"
#include "analysis/layout/visits.h"

struct hl_proposal_request {
    const struct hl_subject *subject;
    const struct hl_visits *visits;
    struct hl_footprint footprint; /* of its costliest data */
    struct hl_arena *texts, *scratch;
};

/* Each has one for each declared member, in `scratch`, or is NULL. */
struct hl_proposed_places {
    const uint64_t *new_offsets;
    const bool *is_cold;
    const uint64_t *split_offsets;
};

/* Sets the layout's lines, finding, advice and caution. False when memory runs out. */
bool hl_layout_propose(const struct hl_proposal_request *request, struct hl_type_layout *layout,
                       struct hl_proposed_places *places);
