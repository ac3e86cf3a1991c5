/* What to try first, where the samples support it. Each rule is a file in rules/. */
#pragma once

#include "analysis/advice/rule.h"
#include "base/table.h"

enum { HL_MOST_ADVICE = 3 };

struct hl_advice {
    struct hl_collector collector;
    struct hl_advice_items items;            /* the most promising first */
    size_t event;                            /* that they are all about */
    const struct hl_cost_verdicts *verdicts; /* that it rests on */

    /* Private. */
    struct hl_suspect_sources sources;
    const struct hl_layouts *layouts;
};

/* `by_data` is a grouping of the same scan, by the key `data` alone. */
const struct hl_advice *hl_collect_advice(struct hl_scan *scan, const struct hl_grouping *by_data);

/* `advice` may be NULL. */
struct hl_table *hl_advice_table(const struct hl_advice *advice);
