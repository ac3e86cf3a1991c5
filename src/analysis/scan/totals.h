/* What every scan counts, whatever its collectors. */
#pragma once

#include "analysis/access.h"

struct hl_event_totals {
    uint64_t samples;
    uint64_t weight;
    uint64_t with_address;
    uint64_t source_bits; /* 0 unless some data-source word names an operation or a level */
    uint64_t with_latency;
    uint64_t in_tracker; /* these count the flags of enum hl_access_flag */
    uint64_t without_ip;
    uint64_t invalid_address;
    uint64_t less_certain;
    uint64_t object_only; /* among those with an address */
    uint64_t in_faults;
    uint64_t estimated; /* among those in faults */
};

/* `events` has an entry for each event. */
void hl_event_totals_count(struct hl_event_totals *events, const struct hl_access *accesses,
                           size_t count);
void hl_event_totals_add(struct hl_event_totals *into, const struct hl_event_totals *from);

struct hl_scan_totals {
    struct hl_event_totals *events;    /* for each event, of the samples that the filter took */
    struct hl_event_totals *unmatched; /* likewise, of those that only its conditions left out */
    uint64_t *matches;                 /* for each condition, the samples that met it */
    uint64_t filtered;                 /* samples that the rest of the filter left out */
    uint64_t strays;                   /* of no known event */
    uint64_t malformed;
    uint64_t stacks, cut_short; /* 0 unless callers were needed */
    size_t event_count, condition_count;
};

/* False when memory runs out. Free them either way. */
bool hl_scan_totals_init(struct hl_scan_totals *totals, size_t event_count, size_t condition_count);
void hl_scan_totals_add(struct hl_scan_totals *into, const struct hl_scan_totals *from);
void hl_scan_totals_free(struct hl_scan_totals *totals);

static inline double hl_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}
