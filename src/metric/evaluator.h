/*
 * Turns readings into results: the one computation behind both live and saved counts. An evaluator
 * matches a set's metrics to a list of counters once, and then takes any number of readings.
 *
 * A metric reads the first group that holds all its events, else the group that holds the most.
 * Counters of one event on several core PMUs or uncore units get a total, with a row of its own.
 */
#pragma once

#include "metric/result.h"

#define HL_MAX_COUNTERS 65536

enum hl_evaluator_flags {
    /* Metrics that lack an event or a fact get no row, unless they were asked for by name. */
    HL_EVALUATE_ONLY_POSSIBLE = 1 << 0,
    HL_EVALUATE_SAVED = 1 << 1, /* notes speak of a file, not of this machine */
};

/* The set may be empty. It and the counters' strings must outlive the evaluator. */
struct hl_evaluator *hl_evaluator_new(const struct hl_metric_set *set,
                                      const struct hl_counter *counters, size_t counter_count,
                                      unsigned flags, struct hl_error *error);

/* Takes a reading for each counter. The results last until the next call. */
bool hl_evaluator_run(struct hl_evaluator *evaluator, const struct hl_reading *readings,
                      const struct hl_occasion *occasion, struct hl_results *results,
                      struct hl_error *error);

void hl_evaluator_free(struct hl_evaluator *evaluator);
