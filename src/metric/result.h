/* The value of an event or a metric, as it is shown. */
#pragma once

#include "metric/reading.h"
#include "metric/set.h"

/* Clauses of notes that may hold for a great many rows. Clauses are separated by "; ". */
#define HL_NOTE_MULTIPLEXED \
    "estimated from part of the time (for 100%, count fewer events or use stat --passes)"
#define HL_NOTE_ONE_CORE_TYPE \
    "estimated from part of the time (for 100%, stay on this kind of core and use stat --passes)"
#define HL_NOTE_USER_MODE "user mode only"

struct hl_result {
    const struct hl_metric *metric; /* NULL for an event */
    const char *name;
    const char *pmu;
    const char *unit;
    uint32_t group;            /* an event's; 0 for none */
    struct hl_reading reading; /* has a value when its state is HL_READING_COUNTED */
    bool invalid;              /* the value is impossible; the note says why */
    enum hl_answer flagged;    /* whether a metric is past its threshold */
};

struct hl_results {
    const struct hl_result *items; /* events, totals, then metrics */
    size_t count;
};
