/* The footprint of each value of the key `data`, and where each event's samples went in all. */
#pragma once

#include "analysis/footprint/reservoir.h"
#include "analysis/scan/scan.h"

/* What a sample's time went to. For events other than the timer only the first is counted. */
enum hl_activity {
    HL_ACTIVITY_DATA, /* an access with an address */
    HL_ACTIVITY_COMPUTING,
    HL_ACTIVITY_PAGE_FAULT,
    HL_ACTIVITY_KERNEL,
    HL_ACTIVITY_TRACKER,
    HL_ACTIVITY_UNKNOWN, /* an access that lost its address, or code that was not decoded */
    HL_ACTIVITY_COUNT,
};

struct hl_event_activity {
    uint64_t samples[HL_ACTIVITY_COUNT];
    uint64_t data_periods;
    double data_shares[HL_DATA_COST_COUNT]; /* of HL_ACTIVITY_DATA, from 0 to 1 */
    bool has_cache_sizes, has_threads;
};

/* Complete before any collector's `finish`. */
struct hl_footprints {
    struct hl_collector collector;
    struct hl_event_activity *events; /* one for each */
    struct hl_reservoir reservoir;    /* the accesses that the estimates rest on */

    /* Private. */
    struct hl_map by_data;
};

/* All who ask for it in one scan get the same. */
const struct hl_footprints *hl_collect_footprints(struct hl_scan *scan);

/* `data` is a value of hl_data_key. For data without an estimate, only the note is set. */
struct hl_footprint hl_footprint_of(const struct hl_footprints *footprints, size_t event,
                                    const struct hl_data_identity *data);
