/* `stat --topdown` and `--drill`. */
#pragma once

#include "cli/stat_options.h"

/* Adds the first levels to `set`, if they were asked for. */
bool hl_stat_select_topdown(struct hl_stat_options *options, const struct hl_model *model,
                            struct hl_metric_set *set, struct hl_error *error);

/* Sets up a zeroed report, which needs freeing either way. */
bool hl_stat_prepare_report(struct hl_topdown_report *report, const struct hl_stat_options *options,
                            const struct hl_model *model, struct hl_error *error);

/*
 * After the first count, runs the command again for each further level, and counts only the
 * children of the bottleneck. The outcome's times become the means of all runs.
 */
bool hl_drill(struct hl_stat_options *options, const struct hl_plan_request *first_request,
              struct hl_count_output *output, struct hl_error *error);
