/* Finding and walking a model's metrics and their groups. Nothing here allocates. */
#pragma once

#include "catalog/model.h"

/*
 * Built-in metrics come first. One whose name an earlier table has taken is left out.
 *
 *     for (size_t at = 0; hl_model_next_metric(model, &at, &metric);) ...
 */
bool hl_model_next_metric(const struct hl_model *model, size_t *at,
                          struct hl_catalog_metric *metric);

/* A hashed lookup. A hybrid CPU has one metric of a name for each PMU: `nth` counts them from 0. */
bool hl_model_find_metric(const struct hl_model *model, struct hl_span name, size_t nth,
                          struct hl_catalog_metric *metric);

/* The groups that have a description. A metric may name others. */
bool hl_model_group(const struct hl_model *model, size_t index, struct hl_catalog_group *group);
bool hl_model_find_group(const struct hl_model *model, struct hl_span name,
                         struct hl_catalog_group *group);
