/* The options that choose metrics, which `stat` and `metrics` share. */
#pragma once

#include "cli/options.h"
#include "metric/set.h"

struct hl_metric_options {
    struct hl_string_list selections; /* each "a,b,name=formula" */
    struct hl_string_list files;
    struct hl_string_list literals;
    struct hl_string_list names; /* what was asked for, once loaded */
    struct hl_metric_library library;
};

// clang-format off
#define HL_METRIC_OPTIONS(options) \
    {'M', "metrics", "METRICS", "metrics, groups of metrics, or NAME=FORMULA; separated by commas", \
     .list = &(options)->selections}, \
    {0, "metric-file", "FILE", "more metrics, in perf's JSON format", .list = &(options)->files}, \
    {0, "literal", "NAME=VALUE", "a fact that formulas ask for, such as smt_on=1", \
     .list = &(options)->literals}
// clang-format on

/* Reads the user's definitions into `library`, and fills `names`. Add the model's afterwards. */
bool hl_metric_options_load(struct hl_metric_options *options, struct hl_warnings *warnings,
                            struct hl_error *error);

/* Applies --literal, over what the context holds already. */
bool hl_metric_options_set_literals(const struct hl_metric_options *options,
                                    struct hl_metric_context *context, struct hl_error *error);

/* Applies --literal to the set's context, then adds each of `names` to the set. */
bool hl_metric_options_select(struct hl_metric_options *options, struct hl_metric_set *set,
                              struct hl_warnings *warnings, struct hl_error *error);

void hl_metric_options_free(struct hl_metric_options *options);
