/* Turns a job's readings into results, and hands them to its sink. */
#pragma once

#include "count/marks.h"
#include "count/sink.h"
#include "count/thread_counts.h"
#include "metric/evaluator.h"

/* Set the first five members, and zero the rest. */
struct hl_delivery {
    struct hl_result_sink sink;
    const struct hl_metric_set *metrics;
    unsigned evaluator_flags;
    const struct hl_counters *counters;
    const struct hl_target *target;

    struct hl_evaluator *evaluator;
    HL_ARRAY(struct hl_result) with_calls;
    struct hl_buffer label;
};

/*
 * In each, `readings` has a place for each counter of each scope. This takes them as they
 * are, and puts `label` before those of the scopes unless it is NULL.
 */
bool hl_deliver_scopes(struct hl_delivery *delivery, const struct hl_reading *readings,
                       struct hl_occasion occasion, const char *label, struct hl_error *error);

/* These use `readings` as room. */
bool hl_deliver_regions(struct hl_delivery *delivery, const struct hl_marks *marks,
                        struct hl_reading *readings, struct hl_error *error);
bool hl_deliver_threads(struct hl_delivery *delivery, const struct hl_thread_counts *counts,
                        double elapsed, struct hl_reading *readings, struct hl_error *error);

void hl_delivery_free(struct hl_delivery *delivery);
