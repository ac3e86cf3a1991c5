/* Facts that saved counts do not state, but show. */
#pragma once

#include "base/warnings.h"
#include "catalog/model.h"
#include "import/counts/snapshot.h"

/*
 * Fills in what `context` lacks, and warns of each fact that is inferred. `model_name` is the one
 * that the user gave, or NULL. `warnings` may be NULL.
 */
void hl_infer_facts(struct hl_metric_context *context, const struct hl_model *model,
                    const char *model_name, const struct hl_counts_snapshot *snapshot,
                    struct hl_warnings *warnings);
