/* Where each event's loads and stores were served, with exact percentiles of their latency. */
#pragma once

#include "analysis/ranking.h"

struct hl_level_totals {
    unsigned op; /* HL_OP_LOAD, HL_OP_STORE, both, or 0 */
    enum hl_level level;
    uint64_t samples;
    uint64_t weight;
    uint64_t timed; /* samples that have a latency; the rest describes only those */
    double mean;
    uint64_t p50, p99; /* by nearest rank */
};

struct hl_level_list HL_ARRAY_OF(struct hl_level_totals);

/* To be passed to hl_group_samples, and then ranked in full. */
struct hl_grouping hl_level_grouping(void);

/* Appends an event's levels: loads before stores, nearest first. False when memory runs out. */
bool hl_levels_of(const struct hl_grouping *grouping, const struct hl_event_ranking *event,
                  struct hl_level_list *levels);
