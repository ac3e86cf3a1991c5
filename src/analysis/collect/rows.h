/* The rows of a grouping, and the collector that adds each sample to its row. */
#pragma once

#include "analysis/collect/tally.h"
#include "analysis/keys/key.h"
#include "analysis/scan/scan.h"

/* Every grouping has samples and weight. These ask for more. */
enum hl_extra_sum {
    HL_SUM_LATENCY = 1 << 0,
    HL_SUM_SQUARES = 1 << 1,
    HL_SUM_INCLUSIVE = 1 << 2,
    HL_SUM_SCALED = 1 << 3,
};

/* What was not asked for is 0. */
struct hl_sums {
    uint64_t samples, weight;
    uint64_t timed, latency; /* the samples that have a latency, and their total */
    /* The squared weights, in halves: as whole numbers, the order of adding does not matter. */
    uint64_t squares_low, squares_high;
    /* With the samples taken in anything that the code called. Recursion counts once. */
    uint64_t inclusive_samples, inclusive_weight;
    uint64_t scaled_low, scaled_high; /* each weight times its period, in halves too */
};

struct hl_grouping {
    struct hl_collector collector;
    struct hl_key_list keys;
    unsigned extra_sums;
    uint64_t stride; /* above 1, it takes one sample in so many: the same ones in every grouping */
    /* A row is its event plus one, then the words of each key, then pairs of sums. */
    struct hl_tally tally;
    uint8_t key_offsets[HL_MOST_KEYS];
    uint8_t latency_offset, squares_offset, scaled_offset, inclusive_offset; /* 0 when left out */
};

/* Adds one to a scan. Others use hl_collect_grouping, which may spare it the work. */
struct hl_grouping *hl_grouping_new(struct hl_scan *scan, struct hl_key_list keys,
                                    unsigned extra_sums);

/* Changes the keys and sums of one that has not run. */
void hl_grouping_lay_out(struct hl_grouping *grouping, struct hl_key_list keys,
                         unsigned extra_sums);

enum { HL_MOST_ROW_WORDS = 1 + 2 * HL_MOST_KEYS + sizeof(struct hl_sums) / sizeof(uint64_t) };

static inline size_t hl_row_event(const uint64_t *row)
{
    return (size_t)row[0] - 1;
}

static inline struct hl_key_value hl_row_value(const struct hl_grouping *grouping,
                                               const uint64_t *row, size_t key)
{
    enum hl_key_form form = grouping->keys.items[key]->form;
    const uint64_t *words = row + grouping->key_offsets[key];
    return (struct hl_key_value){hl_key_has_name(form) ? words[0] : 0,
                                 hl_key_has_number(form) ? words[hl_key_has_name(form)] : 0};
}

/* NULL for a value that is a number. */
static inline const char *hl_row_label(const struct hl_grouping *grouping, const uint64_t *row,
                                       size_t key)
{
    return hl_key_label(grouping->collector.scan->resolver, grouping->keys.items[key],
                        hl_row_value(grouping, row, key));
}

static inline struct hl_sums hl_row_sums(const struct hl_grouping *grouping, const uint64_t *row)
{
    static const uint64_t zeros[2];
    const uint64_t *own = row + grouping->tally.key_words;
    const uint64_t *latency = grouping->latency_offset ? row + grouping->latency_offset : zeros;
    const uint64_t *squares = grouping->squares_offset ? row + grouping->squares_offset : zeros;
    const uint64_t *all = grouping->inclusive_offset ? row + grouping->inclusive_offset : zeros;
    const uint64_t *scaled = grouping->scaled_offset ? row + grouping->scaled_offset : zeros;
    return (struct hl_sums){own[0],     own[1], latency[0], latency[1], squares[0],
                            squares[1], all[0], all[1],     scaled[0],  scaled[1]};
}

static inline double hl_scaled_weight(struct hl_sums sums)
{
    return (double)sums.scaled_high * 0x1p32 + (double)sums.scaled_low;
}
