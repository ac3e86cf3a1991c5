/* What `stat` and `metrics` add to their rows: top-down trees, the bottleneck and the next step. */
#pragma once

#include "cli/options.h"
#include "metric/result.h"
#include "print/output.h"
#include "topdown/next.h"

/* Which rows are shown. */
struct hl_row_choice {
    bool only_metrics;
    bool verbose;
    bool tree_suffices; /* in text, it then stands for the counts and its own metrics */
};

// clang-format off
#define HL_ROW_OPTIONS(choice) \
    {0, "metric-only", NULL, "leave out the counts", .flag = &(choice)->only_metrics}, \
    {'v', "verbose", NULL, "list every count and metric beside a top-down tree", \
     .flag = &(choice)->verbose}
// clang-format on

struct hl_topdown_report {
    /* These must be complete by the first results. */
    const struct hl_metric_library *library;
    const struct hl_metric_set *set;
    const struct hl_model *model;
    struct hl_row_choice rows;
    bool has_no_verdict;   /* the format has no place for one */
    bool shows_only_whole; /* no tree for each interval, CPU or run */

    /* These, by the end. */
    struct hl_repetition repetition;
    const char *remark; /* about the next command, or NULL */

    struct hl_topdown_tree latest, whole;
    HL_ARRAY(struct hl_result) shown;
    bool has_hidden_rows;
    bool has_regions; /* which the whole run holds already */
    struct hl_arena arena;
};

/* Takes one place's results. `shown` receives those to list, which last until the next call. */
bool hl_topdown_report_add(struct hl_topdown_report *report, const struct hl_results *results,
                           const struct hl_occasion *occasion, bool is_text,
                           struct hl_results *shown, struct hl_error *error);

/* In text: the tree of the results that were added last, and at the end the verdict on all. */
void hl_topdown_report_place(struct hl_topdown_report *report, const struct hl_occasion *occasion,
                             struct hl_output *output);
void hl_topdown_report_end(struct hl_topdown_report *report, struct hl_output *output);

/* The member "bottleneck". When none can be named, a warning says why. NULL when memory runs out.
 */
const char *hl_topdown_report_json(struct hl_topdown_report *report, struct hl_warnings *warnings);

void hl_topdown_report_free(struct hl_topdown_report *report);
