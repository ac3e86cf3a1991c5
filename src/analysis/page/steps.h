/*
 * The costs along the path from an object to its fields, lines and callers, and from a function to
 * its data. All but the callers are derived from the sampled instructions, after the scan.
 */
#pragma once

#include "analysis/annotate/functions.h"
#include "symbols/source_frame.h"

enum hl_step_kind {
    HL_FIELDS_OF_DATA,  /* by `field` */
    HL_LINES_OF_DATA,   /* by `field`, `function` and `line` */
    HL_CALLERS_OF_DATA, /* by those and `callers` */
    HL_DATA_OF_CODE,    /* by `data` */
    HL_CALLERS_OF_CODE, /* by `callers` */
    HL_STEP_KIND_COUNT,
};

/* What its kind does not tell apart is zeroed. */
struct hl_step {
    size_t event;
    const void *owner;                           /* the data or the function that it leads from */
    const struct hl_data_identity *data, *field; /* values of those keys */
    const struct hl_sampled_function *function;
    struct hl_source_line line; /* its file is a label; zeroed without line information */
    const char *callers;
    uint64_t samples, weight, timed, latency;
    uint64_t address; /* of a line's costliest instruction */

    /* Private. */
    uint64_t address_weight, last_address, last_weight;
};

struct hl_step_list {
    const struct hl_step *items; /* the costliest first */
    size_t count;
};

struct hl_steps {
    struct hl_collector collector;
    const struct hl_sampled_functions *functions;

    /* Private. */
    const struct hl_grouping *by_callers; /* NULL without call chains */
    HL_ARRAY(struct hl_step) lists[HL_STEP_KIND_COUNT];
};

const struct hl_steps *hl_collect_steps(struct hl_scan *scan);

/* `owner` is a value of hl_data_key, or one of `functions`. */
struct hl_step_list hl_steps_from(const struct hl_steps *steps, enum hl_step_kind kind,
                                  size_t event, const void *owner);

/* NULL when the step goes to the object as a whole. */
const char *hl_step_field_name(const struct hl_steps *steps, const struct hl_step *step);

/* The functions of one event, the costliest first. */
const struct hl_sampled_function *hl_event_functions(const struct hl_steps *steps, size_t event,
                                                     size_t *count);
