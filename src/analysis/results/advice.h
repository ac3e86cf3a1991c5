/* What to change in the program, where the samples show it. */
#pragma once

#include "analysis/scan/scan.h"
#include "base/table.h"

struct hl_advice_item {
    const char *kind; /* "reuse" */
    const char *data, *text;
    double percent; /* of its event, which the change would save */
};

struct hl_advice {
    struct hl_collector collector;
    HL_ARRAY(struct hl_advice_item) items; /* the most worthwhile first */

    /* Private. */
    struct hl_map faults; /* by event and data object */
    struct hl_arena texts;
};

const struct hl_advice *hl_collect_advice(struct hl_scan *scan);

struct hl_table *hl_advice_table(const struct hl_advice *advice);
