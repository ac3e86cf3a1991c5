/* Groups each event's samples by lists of keys, any number of lists in one scan. */
#pragma once

#include "analysis/keys.h"
#include "analysis/scan.h"
#include "analysis/tally.h"

/* A grouping keeps the sums up to the one that it names. */
enum hl_sum {
    HL_SUM_SAMPLES,
    HL_SUM_WEIGHT,
    HL_SUM_TIMED,   /* samples that have a latency */
    HL_SUM_LATENCY, /* and their total */
    /* With the samples taken in anything that the code called. Recursion counts once. */
    HL_SUM_INCLUSIVE_SAMPLES,
    HL_SUM_INCLUSIVE_WEIGHT,
};

/* Set the first two members and zero the rest. */
struct hl_grouping {
    struct hl_key_list keys;
    enum hl_sum last_sum; /* HL_SUM_WEIGHT at least */

    /* A row is its event plus one, then the words of each key, then the sums. */
    uint8_t key_offsets[HL_MOST_KEYS];
    struct hl_tally tally;
};

/* `filter` may be NULL. Free the groupings whatever happens, and the totals after a success. */
bool hl_group_samples(const struct hl_session *session, const struct hl_filter *filter,
                      struct hl_grouping *groupings, size_t count, struct hl_scan_totals *totals,
                      struct hl_error *error);

void hl_grouping_free(struct hl_grouping *grouping);

static inline bool hl_key_has_label(enum hl_key_form form)
{
    return form != HL_KEY_NUMBER && form != HL_KEY_ADDRESS;
}

static inline bool hl_key_has_number(enum hl_key_form form)
{
    return form != HL_KEY_LABEL;
}

static inline size_t hl_row_event(const uint64_t *row)
{
    return (size_t)row[0] - 1;
}

static inline struct hl_key_value hl_row_value(const struct hl_grouping *grouping,
                                               const uint64_t *row, size_t key)
{
    enum hl_key_form form = grouping->keys.items[key]->form;
    const uint64_t *words = row + grouping->key_offsets[key];
    return (struct hl_key_value){hl_key_has_label(form) ? words[0] : 0,
                                 hl_key_has_number(form) ? words[hl_key_has_label(form)] : 0};
}

static inline uint64_t hl_row_sum(const struct hl_grouping *grouping, const uint64_t *row,
                                  enum hl_sum sum)
{
    return row[grouping->tally.key_words + sum];
}
