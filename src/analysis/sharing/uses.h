/*
 * How each thread used the lines that may be contended. A first pass marks lines, and a second
 * describes those alone. Both take the samples that the filter's conditions leave out too, since a
 * line's other writer must not be hidden.
 */
#pragma once

#include <pthread.h>

#include "analysis/collect/tally.h"
#include "analysis/scan/scan.h"
#include "analysis/sharing/marks.h"

enum { HL_LARGEST_LINE = 512 };

/* The samples that agree in all of this. Only whole words, since it is a key. */
struct hl_use_key {
    struct hl_memory_identity memory;
    uint64_t ip; /* only of an access that was inferred from the code; else 0 */
    uint32_t tid;
    uint32_t classes : 22;         /* among HL_CLASSES_OF_USES */
    uint32_t whole_watchpoint : 1; /* somewhere in these bytes */
    uint32_t less_certain : 1;
    uint32_t size : 8; /* 0 when not known */
};

struct hl_use {
    struct hl_use_key key;
    uint64_t samples, weight;
    uint64_t first_time, last_time;
    uint64_t nodes; /* a bit for each; the last stands for all beyond */
    /* Of the first sample, to look its names up. */
    uint64_t address, access_ip;
    uint32_t pid, moment : 28, mode : 3;
    uint32_t is_selected : 1; /* some sample meets the filter's conditions */
};

/* The rows of two tallies, which keep what would multiply the uses if it were in their key. */
struct hl_level_row {
    uint64_t classes; /* not among HL_CLASSES_OF_USES, and never 0 */
    struct hl_memory_identity line;
    uint64_t samples;
};

struct hl_code_row {
    uint32_t owner, backing; /* each plus one; `backing` is 0 outside any */
    uint64_t position, code_position;
    uint64_t samples; /* but for those of uses that have an `ip` */
};

/* An entry of a map, whose key is all but `samples`. */
struct hl_lock_caller {
    struct hl_memory_identity line;
    union {
        const char *function; /* a label: the first on the stack outside the lock's own code */
        uint64_t word;
    };
    uint64_t samples;
};

struct hl_sharing_counts {
    struct hl_class_counts classes;
    uint64_t hitm;   /* local or remote; an older IBS word can say both */
    uint64_t usable; /* samples of a load or store with an exact address */
    uint64_t selected_usable, selected_unusable; /* of those that meet the conditions */
    uint64_t selected_undecoded;                 /* timer samples in code that could not be read */
    uint64_t selected_unknown; /* other timer samples that may have followed an access */
};

struct hl_line_uses {
    struct hl_collector collector;
    uint32_t line_size;
    struct hl_sharing_counts counts;
    bool has_only_watchpoints;  /* otherwise their hits have no weight */
    uint64_t least_samples;     /* of a line, for a verdict without HITM or a peer snoop */
    uint64_t least_for_warning; /* and to count as undersampled */
    HL_ARRAY(const struct hl_use *) uses; /* by place in memory */
    struct hl_tally levels, code;         /* of suspect lines */
    struct hl_map lock_callers;

    /* Private. */
    struct hl_line_marks marks;
    struct hl_map storage;
    pthread_mutex_t handing_over; /* guards `code` during a pass */
};

struct hl_line_uses *hl_collect_line_uses(struct hl_scan *scan, uint32_t line_size);

/* `space` is that of the use's code. */
struct hl_code_row hl_code_row_of(struct hl_resolver *resolver, const struct hl_space *space,
                                  const struct hl_use *use);
