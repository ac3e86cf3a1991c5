/*
 * Large blocks, or mappings, of one process, by address. A span of 2^n bytes or more is filed under
 * its address divided by 2^n, which no other live span of that class shares. So adding and removing
 * take constant time whatever the size, and only a search has to try each class.
 */
#pragma once

#include "record/heap/small_blocks.h"

struct hl_span_of_memory {
    struct hl_holder holder; /* a size of zero marks a free entry */
    uint64_t stamp;          /* where spans overlap, the newest counts */
    uint32_t tid;            /* for what belongs to a thread */
};

/* A zeroed one is empty. */
struct hl_spans {
    struct hl_tree by_class[64];
    uint64_t classes; /* a bit for each that was ever used */
};

bool hl_spans_add(struct hl_spans *spans, struct hl_span_of_memory span);

/* It may be changed, until the spans are shared. Set its size to zero to remove it. */
struct hl_span_of_memory *hl_spans_find(struct hl_spans *spans, uint64_t address);

/* Likewise, for the span that begins there. */
struct hl_span_of_memory *hl_spans_starting_at(struct hl_spans *spans, uint64_t start);

/* Takes a range that lies within the span out of it, and keeps the rest. */
bool hl_spans_cut(struct hl_spans *spans, struct hl_span_of_memory *span, uint64_t start,
                  uint64_t end);

/* For a fork. */
void hl_spans_share(struct hl_spans *copy, const struct hl_spans *original);

void hl_spans_free(struct hl_spans *spans);
