/* What the default report opens with: how much of the cost is memory's, in a sentence or two. */
#pragma once

#include "analysis/collect/levels.h"
#include "analysis/footprint/footprints.h"
#include "base/table.h"

enum hl_bound {
    HL_BOUND_UNKNOWN, /* also for hardware samples, which see only the accesses */
    HL_MEMORY_BOUND,
    HL_PARTLY_MEMORY_BOUND,
    HL_CACHE_BOUND, /* by L3 */
    HL_NOT_MEMORY_BOUND,
};

/* The parts are percentages that add up to 100, of the time or of the accesses' cost. */
struct hl_cost_verdict {
    size_t event;
    enum hl_bound bound;
    bool is_estimate; /* from a timer; otherwise the levels were measured */
    double memory, cached, contended, page_faults, computing, kernel, tracker, unknown;
    double in_l3;     /* a part of `cached` */
    double in_flight; /* a part of `unknown`: served by fill buffers */
    const char *text;
};

struct hl_cost_verdicts {
    struct hl_collector collector;
    HL_ARRAY(struct hl_cost_verdict) list; /* for each event that can have one */

    /* What they rest on. */
    const struct hl_footprints *footprints;
    const struct hl_levels *levels; /* NULL without hardware samples */
};

const struct hl_cost_verdicts *hl_collect_cost_verdicts(struct hl_scan *scan);

enum hl_data_cost hl_cost_of_level(enum hl_level level);

/* `verdicts` may be NULL. */
struct hl_table *hl_cost_verdicts_table(const struct hl_cost_verdicts *verdicts);
