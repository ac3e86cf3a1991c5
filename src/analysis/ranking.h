/* The rows of a grouping in order: each event's heaviest first, with ties broken by their keys. */
#pragma once

#include "analysis/grouping.h"

struct hl_ranked_row {
    uint64_t weight;
    const uint64_t *row; /* in the grouping, which must outlive it */
};

struct hl_event_ranking {
    HL_ARRAY(struct hl_ranked_row) rows;
    size_t left_out;
};

struct hl_ranking {
    struct hl_event_ranking *events;
    size_t event_count;
};

/* Keeps the `top` rows of each event, or all for 0. Free the ranking whatever happens. */
bool hl_rank(struct hl_ranking *ranking, const struct hl_grouping *grouping, size_t event_count,
             enum hl_sum by, size_t top, struct hl_error *error);

void hl_ranking_free(struct hl_ranking *ranking);
