/* What the tables of the page have in common. */
#pragma once

#include <math.h>

#include "analysis/collect/grouping.h"
#include "base/table.h"

/* The page has so many events that have samples, and heat maps of the recording's first. */
enum { HL_PAGE_EVENTS = 32, HL_PAGE_MAPPED_EVENTS = 8 };

static inline void hl_page_add(struct hl_table *table, const char *key, struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){key}, value);
}

/* Says how many rows a list would have in full. The renderer may shorten only such a table. */
static inline struct hl_table *hl_page_list(struct hl_table *table, size_t total)
{
    hl_page_add(table, "total", hl_unsigned(total));
    return table;
}

#define HL_PAGE_COST_COLUMNS  \
    {"percent"}, {"samples"}, \
    {                         \
        "mean_latency"        \
    }

/* For those columns. `whole` is the weight of the event. */
#define HL_PAGE_COST(sums, whole)                                           \
    hl_real(hl_percent((sums).weight, whole)), hl_unsigned((sums).samples), \
        hl_real((sums).timed ? round((double)(sums).latency / (double)(sums).timed) : NAN)
