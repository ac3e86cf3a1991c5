/* Whether the threads that used a line were in each other's way, and over the same bytes or not. */
#pragma once

#include "analysis/sharing/uses.h"

struct hl_line {
    const struct hl_use *const *uses; /* by offset */
    size_t use_count;
    uint32_t size;

    /* Set by hl_judge_line. */
    uint64_t samples, weight, hitm;
    uint32_t classes;     /* of any sample */
    bool is_less_certain; /* every write is one that a jump may have passed by */
    bool is_undersampled; /* threads took turns at it, but in too few samples for a verdict */
    bool is_selected;     /* by the filter's conditions */
    /* NULL unless there is such sharing. */
    const struct hl_use *shared;   /* bytes that one thread writes and another uses */
    const struct hl_use *apart[2]; /* bytes of different threads, the lower first */
};

static inline unsigned hl_use_offset(const struct hl_line *line, const struct hl_use *use)
{
    return (unsigned)(use->key.memory.position & (line->size - 1));
}

/* The index of the first use that is at a later offset than the one at `start`. */
static inline size_t hl_end_of_offset(const struct hl_line *line, size_t start)
{
    uint64_t position = line->uses[start]->key.memory.position;
    return hl_partition_point(at, line->use_count, line->uses[at]->key.memory.position <= position);
}

/* False when memory runs out. */
bool hl_judge_line(struct hl_line *line, const struct hl_line_uses *found);
