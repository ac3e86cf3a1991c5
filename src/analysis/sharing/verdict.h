/* Whether the threads that used a line contended for it, and for the same bytes or not. */
#pragma once

#include "analysis/sharing/handovers.h"
#include "analysis/sharing/uses.h"

struct hl_contender {
    const struct hl_use *use; /* one of the thread's */
    uint64_t weight;
    uint64_t rivals; /* a bit for each other contender that it contends with */
    bool writes;
};

struct hl_line {
    const struct hl_use *const *uses; /* by offset */
    size_t use_count;
    uint32_t size;

    /* Set by hl_judge_line. */
    uint64_t samples, weight, hitm;
    uint32_t classes;     /* of any sample */
    bool is_less_certain; /* every write is one that a jump may have passed by */
    bool is_undersampled; /* it may be contended, but has too few samples for a verdict */
    bool is_sequential;   /* threads share it, but only one after the other */
    bool is_watched;      /* a watchpoint caught one of its contenders */
    bool is_selected;     /* by the filter's conditions */
    /* NULL unless there is such sharing. */
    const struct hl_use *shared;              /* bytes that one thread writes and another uses */
    const struct hl_use *disjoint[2];         /* bytes of different threads, the lower first */
    HL_ARRAY(struct hl_contender) contenders; /* the caller's to free */
};

static inline unsigned hl_use_offset(const struct hl_line *line, const struct hl_use *use)
{
    return (unsigned)(use->key.memory.position & (line->size - 1));
}

static inline struct hl_memory_identity hl_line_memory(const struct hl_line *line)
{
    struct hl_memory_identity memory = line->uses[0]->key.memory;
    memory.position -= hl_use_offset(line, line->uses[0]);
    return memory;
}

/* The index of the first use that is at a later offset than the one at `start`. */
static inline size_t hl_end_of_offset(const struct hl_line *line, size_t start)
{
    uint64_t position = line->uses[start]->key.memory.position;
    return hl_partition_point(at, line->use_count, line->uses[at]->key.memory.position <= position);
}

/* False when memory runs out. */
bool hl_judge_line(struct hl_line *line, const struct hl_line_uses *found,
                   const struct hl_timeline *timeline);
