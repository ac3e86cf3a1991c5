/* Saved counts as their readers hand them on: a run or an interval at a time. */
#pragma once

#include "base/error.h"
#include "metric/context.h"
#include "metric/reading.h"

/* The counts of one CPU, core, thread or cgroup, or of the whole, at one time. */
struct hl_counts_place {
    struct hl_occasion occasion;
    const struct hl_counter *counters;
    const struct hl_reading *readings;
    size_t count;
    uint64_t layout; /* the same for places whose counters are the same */
};

/* A value that perf computed and saved beside the counts. */
struct hl_printed_metric {
    const char *name;
    double value;
    double precision; /* the worth of its last digit */
};

/* What a file says about its machine. Each may be unknown. */
struct hl_counts_facts {
    const char *model;
    const char *command;              /* its words, joined by spaces */
    struct hl_metric_context context; /* the literals and the CPU's identifier */
};

struct hl_counts_snapshot {
    const struct hl_counts_place *places;
    size_t place_count;
    const struct hl_counts_facts *facts;
    const struct hl_printed_metric *printed; /* only in the first snapshot */
    size_t printed_count;
};

/* The snapshot lasts until this returns, and the facts until reading ends. False ends reading. */
typedef bool hl_counts_visitor(void *data, const struct hl_counts_snapshot *snapshot,
                               struct hl_error *error);
