/* What the browser can show: tables that lead on to one another, and other commands' screens. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "analysis/results/overview.h"
#include "analysis/sharing/sharing.h"
#include "print/output.h"

enum hl_view_name {
    HL_VIEW_DATA,
    HL_VIEW_FIELDS,
    HL_VIEW_LINES,
    HL_VIEW_INSTRUCTIONS,
    HL_VIEW_CALLERS,
    HL_VIEW_FUNCTIONS,
    HL_VIEW_LEVELS,
    HL_VIEW_THREADS,
    HL_VIEW_REPORT,
    HL_VIEW_LAYOUT,
    HL_VIEW_ANNOTATION,
    HL_VIEW_SHARING,
    HL_VIEW_COUNT,
};

/* The results of one view's scan. Each is NULL unless the view collects it. */
struct hl_view_results {
    struct hl_filter filter;
    struct hl_scan *scan;
    struct hl_warnings warnings;

    const struct hl_ranking *ranking;
    const struct hl_footprints *footprints;
    const struct hl_cost_verdicts *verdicts;
    const struct hl_advice *advice;
    const struct hl_layouts *layouts;
    const struct hl_overview *overview;
    const struct hl_sharing *sharing;
    const struct hl_sampled_functions *functions;
    struct hl_annotation *annotation;
};

struct hl_view {
    const char *title;
    const char *command; /* that prints the same */

    /* A table has keys. Choosing a row selects its values of the first `selecting` ones. */
    struct hl_key_list keys;
    size_t selecting;
    enum hl_view_name next; /* that Enter opens; the view itself at the end of the path */
};

extern const struct hl_view hl_views[HL_VIEW_COUNT];

/* `is_whole` is whether nothing has been chosen, so that a verdict on the program can be given. */
bool hl_view_run(struct hl_view_results *results, enum hl_view_name view, bool is_whole,
                 struct hl_error *error);

/* The text that stays above a table, and the text after its rows or in place of a table. */
void hl_view_summary(struct hl_output *output, const struct hl_view_results *results,
                     enum hl_view_name view, size_t event);
void hl_view_text(struct hl_output *output, const struct hl_view_results *results);

void hl_view_results_free(struct hl_view_results *results);
