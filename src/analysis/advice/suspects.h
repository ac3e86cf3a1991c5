/* The data that is costly enough for advice, with all that the rules know of it. */
#pragma once

#include "analysis/advice/faults.h"
#include "analysis/collect/grouping.h"
#include "analysis/footprint/footprints.h"

/* The instruction with most of the data's cost. Each pointer is NULL when it is not known. */
struct hl_hot_access {
    const struct hl_function *function;
    uint64_t address;
    const char *field; /* "struct order.price" */
    const char *line;  /* "book.c:35", unless it is a library's */
    bool is_in_library;
    bool is_column; /* see code/motion.h */
};

/* A row of the key `data`. The percentages are of the event. */
struct hl_suspect {
    const struct hl_data_identity *data;
    const char *name;
    double percent;
    double in_faults, in_memory, in_l3, contended; /* parts of that */
    struct hl_footprint footprint;
    uint64_t bytes; /* its size, or else its footprint; 0 when not known */
    bool is_size_estimated;
    struct hl_hot_access hottest;
    HL_ARRAY(const struct hl_kept_access *) accesses; /* a random part of them, without faults */
    uint64_t kept_weight;                             /* of those */
};

struct hl_suspects HL_ARRAY_OF(struct hl_suspect);

struct hl_suspect_sources {
    const struct hl_grouping *by_data;
    const struct hl_footprints *footprints;
    const struct hl_fault_costs *faults;
};

/* The costliest first. False when memory runs out. Free them either way. */
bool hl_find_suspects(struct hl_suspects *suspects, const struct hl_suspect_sources *sources,
                      size_t event);
void hl_suspects_free(struct hl_suspects *suspects);

/* The percentage of the event that some of `kept_weight` stands for. */
static inline double hl_kept_percent(const struct hl_suspect *suspect, uint64_t weight)
{
    return (suspect->percent - suspect->in_faults) * hl_percent(weight, suspect->kept_weight) / 100;
}
