/* What an event's samples measure, which decides how they are read, weighed and worded. */
#pragma once

#include "perfdata/recording.h"
#include "sample/ibs.h"

enum hl_measure_kind {
    HL_MEASURE_CODE,        /* only where the code was: no memory fields */
    HL_MEASURE_ACCESSES,    /* loads and stores, as the hardware describes them */
    HL_MEASURE_TIME,        /* a timer, with the access that hwlens decoded from the registers */
    HL_MEASURE_PAGE_FAULTS, /* the first touch of each page */
};

struct hl_measure {
    enum hl_measure_kind kind;
    enum hl_ibs_unit ibs_unit;
    bool has_ibs_registers;
    bool sums_periods; /* otherwise latencies, with 1 for a sample that has none */
    bool has_latency;
    bool has_callers;
};

struct hl_measure hl_measure_of(const struct hl_recording *recording, uint32_t event);

/* "code", "accesses", "time" or "page-faults". */
const char *hl_measure_name(enum hl_measure_kind kind);
