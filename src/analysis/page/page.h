/* Everything that the HTML page shows, in a size that does not grow with the recording. */
#pragma once

#include "analysis/collect/stacks.h"
#include "analysis/page/findings.h"
#include "analysis/page/heat.h"
#include "analysis/results/report.h"

struct hl_page {
    struct hl_collector collector;
    struct hl_findings findings;

    const struct hl_overview *overview;
    const struct hl_report *pairs;
    const struct hl_report *nodes; /* NULL without the memory topology */
    const struct hl_heat *heat;
    const struct hl_stacks *stacks; /* NULL without callers */
    const struct hl_sharing *sharing;
};

const struct hl_page *hl_collect_page(struct hl_scan *scan);

/*
 * For the page's scripts. The rows are the findings. Each panel is a fact that holds a table:
 * "overview", "pairs", "latencies", "nodes", "heat", "flame" and "sharing".
 */
struct hl_table *hl_page_table(const struct hl_page *page, struct hl_error *error);
