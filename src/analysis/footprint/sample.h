/* What the estimators work on: one event's samples that have a data address, and their machine. */
#pragma once

#include "analysis/footprint/footprint.h"
#include "base/array.h"

/* The upper bits of a place tell address spaces apart. */
enum { HL_PLACE_BITS = 48 };

/* The usual one, from which the count of larger pages is scaled. */
enum { HL_HUGE_PAGE_SHIFT = 21 };

struct hl_data_sample {
    uint64_t place; /* equal for the same memory, through whichever process */
    uint64_t time;
    uint64_t weight;
    uint64_t block_start, block_size; /* 0 outside a known variable or allocation */
    uint32_t row, instruction;        /* both count from 0 */
    uint32_t tid, cpu;
    uint32_t last_cache; /* which of the machine's last-level caches the CPU has */
    uint8_t page_shift;  /* 0 when not known */
    bool is_store;
    bool is_object_only; /* see HL_ACCESS_OBJECT_ONLY */

    /* Set by the estimators. */
    bool is_contended;
    uint8_t pattern; /* enum hl_pattern */
    float unwaited;  /* the share of its time that a slow sweep cannot have spent on misses */
    uint32_t set;    /* its working set, plus one; or 0 */
    const struct hl_data_sample *original; /* if this may be the same access, sampled again */
};

/* Some of the samples, in order of time unless said otherwise. */
struct hl_sample_span {
    struct hl_data_sample **items;
    size_t count;
};

struct hl_cache_sizes {
    unsigned line_shift, page_shift;
    unsigned count; /* of levels; 0 when the recording has none */
    uint64_t bytes[HL_FITS_L3 - HL_FITS_L1 + 1];
};
