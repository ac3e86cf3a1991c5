/* Results as the table that `stat` and `metrics` print, and that `metrics` reads back. */
#pragma once

#include "base/table.h"
#include "metric/evaluator.h"

/* Columns beyond kind, name, value, unit, coverage, note, pmu, group, sources and flagged. */
enum hl_result_columns {
    HL_RESULT_TIME = 1 << 0,
    HL_RESULT_SCOPE = 1 << 1,
    HL_RESULT_CGROUP = 1 << 2,
    HL_RESULT_RUN = 1 << 3,
    HL_RESULT_SPREAD = 1 << 4,
};

struct hl_table *hl_result_table_new(unsigned columns);

/* `columns` are those that the table was made with. */
void hl_result_table_add(struct hl_table *table, unsigned columns, const struct hl_results *results,
                         const struct hl_occasion *occasion);

/* Warns of counts that cannot be 0, and of estimates. The text layout relies on the second. */
void hl_results_warn(const struct hl_results *results, struct hl_warnings *warnings);

/*
 * Adds what a later `metrics` needs to know, as the facts "model", "cpuid", "literals", "elapsed",
 * "user" and "system". `model` and `whole_run` may be NULL.
 */
void hl_result_table_add_facts(struct hl_table *table, const char *model,
                               const struct hl_metric_context *context,
                               const struct hl_occasion *whole_run);
