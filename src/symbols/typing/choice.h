/* Chooses among several types that one pointer is known by. */
#pragma once

#include "symbols/typing/facts.h"

struct hl_candidate {
    struct hl_fact pointer;
    bool is_located;   /* `part` is what it points to */
    bool is_neighbour; /* the part lies in another object than the one that was pointed to */
    struct hl_part part;
};

/* Completes a candidate from its pointer, which is moved to the part. */
void hl_candidate_locate(struct hl_candidate *candidate, unsigned size);

/*
 * The most specific one: a type rather than its member or base, an alternative rather than its
 * union, and anything rather than bytes. NULL when two cannot be reconciled.
 */
const struct hl_candidate *hl_most_specific(const struct hl_candidate *candidates, size_t count);
