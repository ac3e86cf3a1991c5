/* The results that the page is made from, and what its tables ask of them. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/collect/ranking.h"
#include "analysis/collect/stacks.h"
#include "analysis/layout/layout.h"
#include "analysis/page/heat.h"
#include "analysis/page/steps.h"
#include "analysis/results/evidence.h"
#include "analysis/sharing/sharing.h"

struct hl_page_results {
    struct hl_scan *scan;
    const struct hl_ranking *objects; /* by hl_data_key */
    const struct hl_row_evidence *evidence;
    const struct hl_cost_verdicts *verdicts;
    const struct hl_advice *advice;
    const struct hl_steps *steps;
    const struct hl_layouts *layouts;
    const struct hl_sharing *sharing;
    const struct hl_heat *heat;
    const struct hl_ranking *nodes; /* of the CPU and the data; NULL without the memory topology */
    const struct hl_stacks *stacks; /* NULL without callers */
};

/* Both have objects, verdicts and steps. */
enum hl_page_part {
    HL_PAGE_TABLES = 1 << 0,
    HL_PAGE_FINDINGS = 1 << 1, /* advice and sharing */
};

/* `scan` is not NULL. What other parts than `parts` need stays NULL. */
struct hl_page_results hl_collect_page_results(struct hl_scan *scan, unsigned parts);

/* An event's share of a number of rows for the whole page. */
size_t hl_rows_for_event(const struct hl_page_results *results, size_t rows);

/* How many objects of an event the page has. Their ranks identify them there. */
size_t hl_object_count(const struct hl_page_results *results, size_t event);

const struct hl_data_identity *hl_object_at(const struct hl_page_results *results, size_t event,
                                            size_t rank);

/* Null for one that the page lacks. */
struct hl_value hl_object_rank(const struct hl_page_results *results, size_t event,
                               const struct hl_data_identity *data);

/* Without an address, the instruction may still tell the type. */
static inline bool hl_is_named_data(const struct hl_data_identity *data)
{
    enum hl_data_kind kind = data->object->kind;
    return data->type || (kind != HL_DATA_NO_ADDRESS && kind != HL_DATA_UNMAPPED);
}

/* The rank of the costliest that is named; the count without one. */
size_t hl_leading_object(const struct hl_page_results *results, size_t event);

/* NULL when the event has none. */
const struct hl_cost_verdict *hl_event_verdict(const struct hl_page_results *results, size_t event);
