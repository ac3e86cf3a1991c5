/* The rows of a grouping in order: each event's heaviest first, with ties broken by their keys. */
#pragma once

#include "analysis/collect/grouping.h"

struct hl_ranked_row {
    uint64_t weight;     /* the inclusive one, if the grouping has that */
    const uint64_t *row; /* in the grouping */
};

struct hl_event_ranking {
    HL_ARRAY(struct hl_ranked_row) rows;
    size_t left_out;
};

struct hl_ranking {
    struct hl_collector collector;
    const struct hl_grouping *grouping;
    size_t top;
    struct hl_event_ranking *events; /* one for each */
};

/* Keeps the `top` rows of each event, or all for 0. */
const struct hl_ranking *hl_collect_ranking(struct hl_scan *scan, struct hl_key_list keys,
                                            unsigned extra_sums, size_t top);
