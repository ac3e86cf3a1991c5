/* Works out from their events, and from the metrics that perf printed, whose counts these are. */
#pragma once

#include "base/names.h"
#include "catalog/model.h"
#include "import/counts/snapshot.h"

struct hl_model_guess {
    /* Those that fit best. None when the events are ones that every CPU has. */
    HL_ARRAY(struct hl_model) models;
    /* With several models, the metrics to which they all give the same value. */
    struct hl_names agreed;
};

/* Start with a zeroed guess, and free it whatever happens. */
bool hl_guess_model(struct hl_model_guess *guess, const struct hl_catalog *catalog,
                    const struct hl_counts_snapshot *snapshot, struct hl_error *error);
/* The name in `agreed`, for a metric that later CPUs have under another. */
const char *hl_usual_metric_name(const char *name);

void hl_model_guess_free(struct hl_model_guess *guess);
