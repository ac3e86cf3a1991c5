/*
 * The counters of an evaluation and the totals over them, indexed so that a formula's events can
 * be found among them.
 */
#pragma once

#include "base/names.h"
#include "metric/context.h"
#include "metric/event_key.h"
#include "metric/reading.h"

#define HL_NO_SOURCE UINT32_MAX

struct hl_source {
    struct hl_counter counter;
    struct hl_event_key key;
    uint32_t event;   /* the number of key.event */
    uint32_t generic; /* that of the generic event that counts the same, or HL_NO_NAME */
    bool identified;
    struct hl_event_identity identity;
    double factor; /* from its value to what formulas see */

    bool is_part;          /* of a total, which is what a name without a PMU means */
    bool of_core_types;    /* a total over the kinds of core */
    uint32_t core_type;    /* the bit of its PMU's place in `core_types`, or 0 */
    const uint32_t *parts; /* of a total */
    uint32_t part_count;
};

struct hl_sources {
    HL_ARRAY(struct hl_source) list; /* the counters, then the totals */
    struct hl_names events;
    struct hl_string_list core_types;
    const struct hl_metric_context *context;
    bool has_raw; /* some counter is given by its code */
    struct hl_arena arena;
};

/* `sources` starts zeroed, and needs freeing whatever the result. False when memory runs out. */
bool hl_sources_build(struct hl_sources *sources, const struct hl_counter *counters, size_t count,
                      const struct hl_metric_context *context);

void hl_sources_free(struct hl_sources *sources);
