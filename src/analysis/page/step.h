/* One way on from an object or a function, with its cost. */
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
};

struct hl_step_array HL_ARRAY_OF(struct hl_step);
