#include "metric/validity.h"

#include <math.h>
#include <string.h>

/* Percentage points by which counters that do not start at quite the same moment may disagree. */
#define TOLERANCE 0.5

static const char *const top_level_groups[] = {"TopdownL1", "Topdown_L1", "PipelineL1"};
static const char *const lower_level_groups[] = {
    "TopdownL2", "TopdownL3", "TopdownL4", "TopdownL5", "TopdownL6", "PipelineL2",
};

static bool in_one_of(const struct hl_metric *metric, const char *const *groups, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (hl_metric_in_group(&metric->definition, groups[at]))
            return true;
    }
    return false;
}

struct hl_metric_range hl_metric_range_of(const struct hl_metric *metric)
{
    struct hl_metric_range range = {.least = -INFINITY, .most = INFINITY};
    if (!metric->unit || (metric->unit[0] != '%' && !hl_starts_with(metric->unit, "percent"))) {
        /* A user may well want a difference, but the tables hold only amounts and rates. */
        if (!metric->definition.from_user)
            range.least = -1e-9;
        return range;
    }
    if (in_one_of(metric, top_level_groups, HL_COUNT(top_level_groups))) {
        range.family = HL_SHARE_OF_SLOTS;
        range.splits_the_whole = true;
    } else if (in_one_of(metric, lower_level_groups, HL_COUNT(lower_level_groups))) {
        range.family = HL_SHARE_OF_SLOTS;
    } else if (hl_metric_in_group(&metric->definition, "datasource")) {
        range.family = HL_SHARE_OF_LOADS;
        range.splits_the_whole = true;
    }
    range.least = -TOLERANCE;
    /* Two busy CPUs are 200% utilized. */
    if (range.family != HL_SHARE_ALONE || !strcasestr(metric->name, "utiliz"))
        range.most = 100 + TOLERANCE;
    return range;
}

bool hl_result_is_out_of_range(const struct hl_result *result, const struct hl_metric_range *range)
{
    return result->reading.state == HL_READING_COUNTED &&
           (result->reading.value < range->least || result->reading.value > range->most);
}

static bool same_core_type(const struct hl_result *left, const struct hl_result *right)
{
    return strcmp(left->pmu ? left->pmu : "", right->pmu ? right->pmu : "") == 0;
}

const char *hl_invalidity(const struct hl_result *results, const struct hl_metric_range *ranges,
                          size_t count, size_t index)
{
    const struct hl_result *result = &results[index];
    if (hl_result_is_out_of_range(result, &ranges[index]))
        return isinf(ranges[index].most) ? "invalid: it cannot be negative"
                                         : "invalid: a share must lie between 0 and 100%";
    if (result->reading.state != HL_READING_COUNTED || ranges[index].family == HL_SHARE_ALONE)
        return NULL;
    for (size_t at = 0; at < count; at++) {
        if (ranges[at].splits_the_whole && ranges[at].family == ranges[index].family &&
            hl_result_is_out_of_range(&results[at], &ranges[at]) &&
            same_core_type(&results[at], result))
            return "invalid: another share of the same whole is impossible";
    }
    return NULL;
}
