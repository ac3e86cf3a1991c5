/* The values that stand where paths meet: their inputs, and which of them are of no use. */
#pragma once

#include "symbols/typing/values.h"

struct hl_merge_input {
    struct hl_term term;
    uint32_t instruction; /* the last one on the way */
    bool closes_loop;
    uint32_t next; /* private */
};

/* Steps through the inputs, starting from a zeroed one. Ways that bring nothing are left out. */
bool hl_merge_next_input(const struct hl_values *values, const struct hl_value *merge,
                         struct hl_merge_input *input);

/* Turns each merge of one term with itself into an alias. */
void hl_merges_simplify(struct hl_values *values);
