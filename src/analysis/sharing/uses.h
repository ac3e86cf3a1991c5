/*
 * How each thread used the lines that may be contended. A first pass marks lines, and a second
 * describes those alone. Both take the samples that the filter's conditions leave out too, since a
 * line's other writer must not be hidden.
 */
#pragma once

#include "analysis/collect/tally.h"
#include "analysis/scan/scan.h"
#include "analysis/sharing/marks.h"

enum { HL_LARGEST_LINE = 512 };

/* The samples that agree in all of this. Only whole words, since it is a key. */
struct hl_use_key {
    struct hl_memory_identity memory;
    uint64_t ip; /* only of an access that was inferred, and so may be doubted; else 0 */
    uint32_t tid;
    uint32_t classes : 23; /* among HL_CLASSES_OF_USES */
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

struct hl_sharing_counts {
    struct hl_class_counts classes;
    uint64_t hitm;   /* local or remote; an older IBS word can say both */
    uint64_t usable; /* samples of a load or store with an exact address */
    uint64_t selected_usable, selected_unusable; /* of those that meet the conditions */
};

struct hl_line_uses {
    struct hl_collector collector;
    uint32_t line_size;
    struct hl_sharing_counts counts;
    uint64_t least_samples;               /* of a line, for a verdict without the hardware's word */
    uint64_t least_for_turns;             /* and for saying that threads took turns at it */
    HL_ARRAY(const struct hl_use *) uses; /* by place in memory */
    struct hl_tally levels, code;         /* of suspect lines */

    /* Private. */
    struct hl_line_marks marks;
    struct hl_map storage;
};

struct hl_line_uses *hl_collect_line_uses(struct hl_scan *scan, uint32_t line_size);

/* `space` is that of the use's code. */
struct hl_code_row hl_code_row_of(struct hl_resolver *resolver, const struct hl_space *space,
                                  const struct hl_use *use);
