/*
 * A metric compiled for one machine: references are replaced by their formulas, constants are
 * folded, and what is then out of reach is dropped. One pass over the steps evaluates it.
 */
#pragma once

#include "metric/context.h"
#include "metric/library.h"
#include "metric/operation.h"

#define HL_MAX_REFERENCE_DEPTH 64
#define HL_MAX_PROGRAM_STEPS (1 << 20)
#define HL_NO_STEP UINT32_MAX

struct hl_step {
    enum hl_operation operation;
    /* Earlier steps. For an event, the first is its index; for a literal, which one. */
    uint32_t operands[3];
    double number;
};

struct hl_program {
    const struct hl_step *steps;
    size_t step_count;
    uint32_t value;     /* the step that gives the result; those up to it are all needed for that */
    uint32_t threshold; /* or HL_NO_STEP */

    const char *const *events;
    size_t event_count;
    size_t needed_event_count; /* those after these serve only the threshold */

    bool has_parameter; /* an event holds '?', which stands for each chip or core in turn */
};

/* What a formula can ask of one event. NaN is "not known". */
struct hl_program_input {
    double count;
    double sources;
    double cpus;
};

struct hl_program_times {
    double elapsed;
    double user;
    double system;
};

/* Takes an input for each event, and fills in a value for each step. */
void hl_program_run(const struct hl_program *program, const struct hl_program_input *inputs,
                    struct hl_program_times times, double *values);

/* The step that left the result without a value. A missing event comes before other causes. */
const struct hl_step *hl_program_blame(const struct hl_program *program,
                                       const struct hl_program_input *inputs, const double *values);
