/* The self-check of a model's metrics. */
#pragma once

#include "metric/model.h"

/* Called for each metric at fault. Returning false ends the check. */
typedef bool hl_metric_fault(void *data, const struct hl_metric_definition *metric,
                             const char *reason);

/*
 * Checks that each metric of the model parses, has no cycle, and names only events that encode,
 * whatever the literals turn out to be. `checked` receives the number of metrics.
 */
bool hl_metric_check_model(const struct hl_model *model, hl_metric_fault *report, void *data,
                           size_t *checked, struct hl_error *error);
