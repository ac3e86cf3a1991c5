/*
 * How each thread used the lines that may be contended. A first scan marks lines in a table of
 * fixed size, where a collision can only let too many through. A second describes those alone.
 */
#pragma once

#include "analysis/scan.h"
#include "analysis/sharing/classes.h"

enum { HL_LARGEST_LINE = 512 };

/* The samples that agree in all of this. Only whole words, since it is a key. */
struct hl_use_key {
    struct hl_memory_identity memory;
    uint64_t ip;
    uint32_t tid;
    uint32_t classes : 23;
    uint32_t less_certain : 1;
    uint32_t size : 8; /* 0 when not known */
};

struct hl_use {
    struct hl_use_key key;
    uint64_t samples, weight;
    uint64_t first_time, last_time;
    uint64_t nodes; /* a bit for each; the last stands for all beyond */
    /* Of the first sample, to look its names up. */
    uint64_t address;
    uint32_t pid, moment : 29, mode : 3;
};

struct hl_line_uses {
    HL_ARRAY(const struct hl_use *) uses; /* by place in memory */
    struct hl_class_counts totals;
    uint64_t usable;        /* samples of a load or store with an exact address */
    uint64_t unusable;      /* and without one */
    uint64_t hitm;          /* local or remote; an older IBS word can say both */
    uint64_t least_samples; /* for contention to be inferred without the hardware's word */
    struct hl_scan_totals scan;

    struct hl_map storage;
};

/* Free them whatever happens. */
bool hl_find_line_uses(struct hl_line_uses *found, const struct hl_session *session,
                       const struct hl_filter *filter, uint32_t line_size, struct hl_error *error);
void hl_line_uses_free(struct hl_line_uses *found);
