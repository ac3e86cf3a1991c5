/* The metrics that were asked for, compiled for one machine. A zeroed set is empty. */
#pragma once

#include "base/warnings.h"
#include "metric/context.h"
#include "metric/library.h"

/* Whether a metric's events should be counted as one group. */
enum hl_metric_grouping {
    HL_GROUPING_TOGETHER,
    HL_GROUPING_APART,
    HL_GROUPING_APART_WITH_WATCHDOG, /* together only while the NMI watchdog is off */
    HL_GROUPING_APART_WITH_SMT,
};

struct hl_metric {
    const char *name;
    const char *pmu;  /* the core PMU of events that name none; NULL unless the CPU is hybrid */
    const char *unit; /* NULL for none */
    double scale;
    enum hl_metric_grouping grouping;
    struct hl_metric_definition definition;

    /*
     * What must be counted, in perf's syntax, each once: through references, without the branches
     * that constants rule out, and without duration_time, user_time and system_time.
     */
    const char *const *events;
    size_t event_count;

    uint32_t entry; /* in the library */
    bool named;     /* asked for by its own name, not through a group */
    const struct hl_program *program;
};

struct hl_metric_set {
    HL_ARRAY(struct hl_metric) metrics;
    struct hl_metric_context context;
    struct hl_arena arena;
};

/*
 * Adds the metric or group of that name, in any case, or every metric when `name` is NULL; one that
 * is there already is not added again. Set `context` first. The library must outlive the set. An
 * unknown name, a named metric that does not compile, or a user's cycle is an error; a
 * group's broken member is left out with a warning.
 */
bool hl_metric_set_add(struct hl_metric_set *set, struct hl_metric_library *library,
                       const char *name, struct hl_warnings *warnings, struct hl_error *error);

/* Adds one entry of the library: one metric, or with '?' one for each chip or core. */
bool hl_metric_set_add_entry(struct hl_metric_set *set, struct hl_metric_library *library,
                             uint32_t entry, struct hl_error *error);

void hl_metric_set_free(struct hl_metric_set *set);
