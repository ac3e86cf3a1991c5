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
};

/* A zeroed one is empty. */
struct hl_spans {
    struct hl_map by_class_and_address;
    uint64_t classes; /* a bit for each that was ever used */
};

bool hl_spans_add(struct hl_spans *spans, struct hl_span_of_memory span);

/* Valid until the next addition. Set its size to zero to remove it. */
struct hl_span_of_memory *hl_spans_find(const struct hl_spans *spans, uint64_t address);

/* Removes the span that begins there, unless it is newer than `stamp`. */
void hl_spans_remove(struct hl_spans *spans, uint64_t start, uint64_t stamp);

/* Takes a range out of the spans that it meets end to end, keeping the rest of each. */
bool hl_spans_cut(struct hl_spans *spans, uint64_t start, uint64_t size, uint64_t stamp);

bool hl_spans_copy(struct hl_spans *copy, const struct hl_spans *original);
void hl_spans_free(struct hl_spans *spans);
