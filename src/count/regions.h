/* Named stretches of a run. A region is the sum of the differences of pairs of readings. */
#pragma once

#include "base/names.h"
#include "count/counters.h"

enum { HL_MOST_REGIONS = 1 << 16, HL_LONGEST_REGION_NAME = 4096 };

struct hl_counted_region {
    uint64_t depth; /* it may be entered again before it ends: by recursion, or another thread */
    uint64_t ends;
    uint64_t outermost_ends;
    uint64_t start_time, elapsed;
    struct hl_raw_count *at_start, *totals;
};

/* Set `counters`, which are open and stay so, and zero the rest. */
struct hl_regions {
    struct hl_counters *counters;
    struct hl_names names;
    HL_ARRAY(struct hl_counted_region) list; /* one for each name */
    struct hl_arena arena;
};

/* NULL if it has never begun. */
struct hl_counted_region *hl_regions_find(const struct hl_regions *regions, const char *name);

typedef bool hl_region_change(struct hl_regions *regions, const char *name, struct hl_error *error);
hl_region_change hl_region_begin, hl_region_end;

void hl_regions_warn_of_open(const struct hl_regions *regions, struct hl_warnings *warnings);

void hl_regions_free(struct hl_regions *regions);
