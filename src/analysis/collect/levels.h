/* Where each event's loads and stores were served, with exact percentiles of their latency. */
#pragma once

#include "analysis/collect/grouping.h"

/* The samples that agree in the first five members. */
struct hl_latency_bin {
    size_t event;
    unsigned op; /* HL_OP_LOAD, HL_OP_STORE, both, or 0 */
    enum hl_level level;
    uint64_t latency; /* 0 for none */
    enum hl_locality locality;
    uint64_t samples, weight;
};

struct hl_level_totals {
    size_t event;
    unsigned op;
    enum hl_level level;
    uint64_t samples;
    uint64_t weight;
    uint64_t timed; /* samples that have a latency; the rest describes only those */
    double mean;
    uint64_t p50, p99; /* by nearest rank */
};

struct hl_levels {
    struct hl_collector collector;
    const struct hl_grouping *by_latency;
    HL_ARRAY(struct hl_latency_bin) bins;    /* in the order of `levels`, then by latency */
    HL_ARRAY(struct hl_level_totals) levels; /* by event; loads before stores, nearest first */
};

const struct hl_levels *hl_collect_levels(struct hl_scan *scan);
