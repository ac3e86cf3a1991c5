/* Who used each offset of a contended line, from where, and at what cost. */
#pragma once

#include "analysis/sharing/instructions.h"

/* The texts are labels, and NULL when there is nothing to say. */
struct hl_line_offset {
    unsigned offset;
    uint64_t size; /* 0 when not known */
    const char *field, *data;
    const char *readers, *writers, *code, *nodes;
    uint64_t samples, weight;
    double percent; /* of the line's weight */
    uint64_t loads, stores, local_hitm, remote_hitm;
};

struct hl_line_offsets HL_ARRAY_OF(struct hl_line_offset);

/* False when memory runs out. */
bool hl_describe_offsets(struct hl_resolver *resolver, const struct hl_line *line,
                         const struct hl_busiest_code *code, struct hl_line_offsets *offsets);
