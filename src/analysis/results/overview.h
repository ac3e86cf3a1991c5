/* The answer to "where does the cost go?": for each event, the sections that it measured. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/collect/levels.h"
#include "analysis/collect/ranking.h"
#include "analysis/footprint/verdict.h"
#include "analysis/results/evidence.h"
#include "base/table.h"

enum hl_section {
    HL_SECTION_LEVEL,
    HL_SECTION_DATA,
    HL_SECTION_CODE,
    HL_SECTION_LINE, /* of the program's own source */
    HL_SECTION_CALLERS,
    HL_SECTION_INCLUSIVE,
    HL_SECTION_OUTCOME,  /* how far the samples tell their address */
    HL_SECTION_COVERAGE, /* what their types rest on, or why they have none */
    /* From the scaled scan, and only where that gives other shares. See scan/periods.h. */
    HL_SECTION_SCALED_DATA,
    HL_SECTION_SCALED_CODE,
    HL_SECTION_COUNT,
};

struct hl_overview_row {
    size_t event;
    enum hl_section section;
    const char *name;
    const char *op, *dso, *callers;      /* NULL in the sections that have none */
    const struct hl_data_identity *data; /* likewise */
    const char *function; /* of a line; or of code, if its name alone does not tell it apart */
    const char *evidence; /* of the data's type; NULL without one */
    struct hl_footprint footprint; /* zeroed outside the data section */
    uint64_t samples, weight;
    double percent;
    double mean_latency;               /* NaN when none was measured */
    uint64_t p50_latency, p99_latency; /* 0 unless it is a level that has a mean */
};

struct hl_overview {
    struct hl_collector collector;
    const struct hl_cost_verdicts *verdicts; /* NULL without memory samples */
    HL_ARRAY(struct hl_overview_row) rows;   /* by event, then by section, the costliest first */
    const struct hl_advice *advice;          /* NULL without memory samples */

    const struct hl_overview *scaled; /* has given the verdicts and advice; mostly NULL */

    /* Each is NULL unless some event has its section. */
    const struct hl_levels *levels;
    const struct hl_footprints *footprints;
    const struct hl_row_evidence *evidence;
    const struct hl_ranking *rankings[HL_SECTION_COUNT];
};

/* `top` limits each section of code or data; 0 is no limit. */
const struct hl_overview *hl_collect_overview(struct hl_scan *scan, size_t top);

struct hl_table *hl_overview_table(const struct hl_overview *overview, struct hl_error *error);
