/* Marks results that cannot be true, which multiplexing and CPU errata both produce. */
#pragma once

#include "metric/result.h"

/* What a metric's name, unit and groups say about its possible values. */
struct hl_metric_range {
    double least;
    double most;
    enum hl_share_family {
        HL_SHARE_ALONE,
        HL_SHARE_OF_SLOTS,
        HL_SHARE_OF_LOADS,
    } family;
    bool splits_the_whole; /* the others of its family stand or fall with it */
};

struct hl_metric_range hl_metric_range_of(const struct hl_metric *metric);

/*
 * Why the result at `index` is invalid, or NULL. `results` are those of all the metrics, and
 * `ranges` has an item for each.
 */
const char *hl_invalidity(const struct hl_result *results, const struct hl_metric_range *ranges,
                          size_t count, size_t index);

bool hl_result_is_out_of_range(const struct hl_result *result, const struct hl_metric_range *range);
