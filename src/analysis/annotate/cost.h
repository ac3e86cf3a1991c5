/* Sums up the samples of an instruction, a source line or a function. */
#pragma once

#include "analysis/annotate/functions.h"

/* Each text is that of most of the weight, or NULL. */
struct hl_code_cost {
    uint64_t samples, weight;
    double percent;      /* of the event */
    double mean_latency; /* NaN when none was measured */
    const char *field;   /* without samples, as the code alone tells it */
    const char *data;
    const char *level;
    bool is_level_estimated;
};

struct hl_sample_rows HL_ARRAY_OF(const struct hl_instruction_samples *);

/* False when memory runs out. */
bool hl_sum_code_cost(struct hl_code_cost *cost, const struct hl_sampled_functions *functions,
                      size_t event, const struct hl_sample_rows *rows);
