/* The functions that have samples, each with the costs of its instructions. */
#pragma once

#include "analysis/collect/rows.h"
#include "analysis/footprint/footprints.h"
#include "code/code.h"

/* The samples of one instruction that agree in their field, data and level, or see `stride`. */
struct hl_instruction_samples {
    size_t function;  /* private */
    uint64_t address; /* as the binary has it; without the binary, the position in it */
    const struct hl_data_identity *field, *data; /* values of those keys */
    const char *level;
    uint64_t samples, weight, timed, latency;
};

/* One symbol, for one event. Without a symbol or frame information, all such code of a binary. */
struct hl_sampled_function {
    size_t event;
    const char *name, *dso;
    struct hl_object *binary;       /* may be NULL */
    const struct hl_symbol *symbol; /* likewise */
    struct hl_code_range range;     /* empty when not known */
    uint64_t samples, weight;
    const struct hl_instruction_samples *rows; /* by address */
    size_t row_count;
};

struct hl_sampled_functions {
    struct hl_collector collector;
    HL_ARRAY(struct hl_sampled_function) list; /* by event, the costliest first */
    const struct hl_footprints *footprints;    /* NULL without timer samples */
    /*
     * Above 1, the rows with data hold only one sample in so many, and each instruction has one
     * more row, without field, data or level, that holds them all.
     */
    uint64_t stride;

    /* Private. */
    struct hl_grouping *grouping, *totals;
    HL_ARRAY(struct hl_instruction_samples) rows;
};

/* Its name is the backing, or 0 outside any; its number is the position there. */
extern const struct hl_key hl_sampled_instruction_key;

/* One pass, after which any number of functions can be annotated. */
const struct hl_sampled_functions *hl_collect_sampled_functions(struct hl_scan *scan,
                                                                uint64_t stride);

/* Whether the row's sums are a part of its instruction's. */
static inline bool hl_row_adds_up(const struct hl_sampled_functions *functions,
                                  const struct hl_instruction_samples *row)
{
    return functions->stride == 1 || !row->data;
}
