/*
 * The costs along the path from an object to its fields, lines and callers, and from a function to
 * its data. All but the callers are derived from the sampled instructions, after the scan. In a
 * large recording those come from a part of the samples, and divide their owner's exact cost.
 */
#pragma once

#include "analysis/page/step.h"

struct hl_step_list {
    const struct hl_step *items; /* the costliest first */
    size_t count;
};

struct hl_steps {
    struct hl_collector collector;
    const struct hl_sampled_functions *functions;

    /* Private. */
    const struct hl_grouping *by_callers; /* NULL without call chains */
    const struct hl_grouping *by_data;
    struct hl_grouping *chosen_by_data; /* NULL when all samples are taken */
    struct hl_step_array lists[HL_STEP_KIND_COUNT];
};

/* `by_data` is a grouping of the same scan by hl_data_key. */
const struct hl_steps *hl_collect_steps(struct hl_scan *scan, const struct hl_grouping *by_data);

/* `owner` is a value of hl_data_key, or one of `functions`. */
struct hl_step_list hl_steps_from(const struct hl_steps *steps, enum hl_step_kind kind,
                                  size_t event, const void *owner);

/* NULL when the step goes to the object as a whole. */
const char *hl_step_field_name(const struct hl_steps *steps, const struct hl_step *step);

/* The functions of one event, the costliest first. */
const struct hl_sampled_function *hl_event_functions(const struct hl_steps *steps, size_t event,
                                                     size_t *count);
