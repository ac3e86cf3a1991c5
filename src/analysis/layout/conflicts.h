/* Which members should not share a line: one thread writes one while another uses the other. */
#pragma once

#include "analysis/layout/packing.h"
#include "analysis/layout/visits.h"

struct hl_conflicts {
    const bool *pairs; /* a square of the type's `declared`; NULL without any */
    size_t member_count;
    /* The first pair that shares a line now, if `has_shared_line`. */
    bool has_shared_line;
    size_t written, used;
    bool has_common_writes; /* threads write one member of one object, which no order helps */
};

/* For at most HL_MOST_ORDERED_MEMBERS. False when memory runs out. */
bool hl_conflicts_find(const struct hl_subject *subject, const struct hl_visits *visits,
                       struct hl_arena *arena, struct hl_conflicts *conflicts);

static inline bool hl_members_conflict(const struct hl_conflicts *conflicts, size_t one,
                                       size_t other)
{
    return conflicts->pairs && conflicts->pairs[one * conflicts->member_count + other];
}
