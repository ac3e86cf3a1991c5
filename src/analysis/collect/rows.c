#include "analysis/collect/rows.h"

#include "analysis/keys/callers.h"

enum { PAIR = 2 };

struct state {
    struct hl_tally tally;
    HL_ARRAY(uint64_t) counted; /* the rows that one sample has been counted in */
};

/* A key at a time, so that each call goes where the last one did. */
static void fill_keys(const struct hl_grouping *grouping, struct hl_resolver *resolver,
                      const struct hl_access *accesses, size_t count, uint64_t *rows)
{
    size_t row_words = grouping->tally.row_words;
    for (size_t k = 0; k < grouping->keys.count; k++) {
        const struct hl_key key = *grouping->keys.items[k];
        bool has_name = hl_key_has_name(key.form), has_number = hl_key_has_number(key.form);
        uint64_t *words = rows + grouping->key_offsets[k];
        if (key.fill) {
            key.fill(resolver, accesses, count, words, row_words);
            continue;
        }
        for (size_t i = 0; i < count; i++, words += row_words) {
            struct hl_key_value value = key.value_of(resolver, &accesses[i]);
            if (has_name)
                words[0] = value.name;
            if (has_number)
                words[has_name] = value.number;
        }
    }
}

static HL_ALWAYS_INLINE void set_pair(uint64_t *pair, uint64_t first, uint64_t second)
{
    pair[0] = first;
    pair[1] = second;
}

/* A weight that is the period already is not scaled again. */
static uint64_t scaled_weight(const struct hl_session *session, const struct hl_access *access)
{
    uint64_t product;
    if (session->measures[access->event].sums_periods)
        return access->weight;
    return __builtin_mul_overflow(access->weight, access->period, &product) ? UINT64_MAX : product;
}

static void fill_sums(const struct hl_grouping *grouping, const struct hl_access *accesses,
                      size_t count, uint64_t *restrict rows)
{
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        rows[0] = (uint64_t)access->event + 1;
        set_pair(rows + grouping->tally.key_words, access->samples, access->weight);
        if (grouping->latency_offset)
            set_pair(rows + grouping->latency_offset, access->latency != 0, access->latency);
        if (grouping->inclusive_offset)
            set_pair(rows + grouping->inclusive_offset, 1, access->weight);
        if (grouping->squares_offset) {
            uint64_t weight = HL_MIN(access->weight, UINT32_MAX), square = weight * weight;
            set_pair(rows + grouping->squares_offset, (uint32_t)square, square >> 32);
        }
        if (grouping->scaled_offset) {
            uint64_t scaled = scaled_weight(grouping->collector.scan->session, access);
            set_pair(rows + grouping->scaled_offset, (uint32_t)scaled, scaled >> 32);
        }
        rows += grouping->tally.row_words;
    }
}

static bool is_counted(const struct state *state, const uint64_t *row)
{
    for (size_t at = 0; at < state->counted.count; at += state->tally.row_words) {
        size_t word = 1;
        while (word < state->tally.key_words && state->counted.items[at + word] == row[word])
            word++;
        if (word == state->tally.key_words)
            return true;
    }
    return false;
}

/* Counts a sample in the rows that it would have had, had it been taken in each of its frames. */
static bool add_callers(const struct hl_grouping *grouping, struct state *state,
                        struct hl_resolver *resolver, const struct hl_access *access,
                        const uint64_t *own_row)
{
    size_t key_words = state->tally.key_words, row_words = state->tally.row_words;
    state->counted.count = 0;
    if (!hl_array_reserve(&state->counted, (access->frame_count + 1) * row_words))
        return false;
    uint64_t *rows = memcpy(state->counted.items, own_row, row_words * sizeof(*rows));
    state->counted.count = row_words;

    struct hl_access in_caller = *access;
    for (uint32_t i = access->own_frames == 1; i < access->frame_count; i++) {
        hl_stand_for_frame(&in_caller, resolver, access, i);
        uint64_t *row = memcpy(rows + state->counted.count, own_row, row_words * sizeof(*row));
        fill_keys(grouping, resolver, &in_caller, 1, row);
        memset(row + key_words, 0, (grouping->inclusive_offset - key_words) * sizeof(*row));
        if (!is_counted(state, row))
            state->counted.count += row_words;
    }
    return hl_tally_add(&state->tally, rows + row_words, state->counted.count / row_words - 1);
}

static bool start(const struct hl_collector *collector, void *state)
{
    ((struct state *)state)->tally = ((const struct hl_grouping *)collector)->tally;
    return true;
}

static bool add_accesses(const struct hl_grouping *grouping, struct state *state,
                         struct hl_resolver *resolver, const struct hl_access *accesses,
                         size_t count)
{
    uint64_t rows[HL_BATCH_SIZE * HL_MOST_ROW_WORDS];
    fill_keys(grouping, resolver, accesses, count, rows);
    fill_sums(grouping, accesses, count, rows);
    bool added = hl_tally_add(&state->tally, rows, count);
    for (size_t i = 0; grouping->inclusive_offset && added && i < count; i++)
        added = accesses[i].frame_count == 1 || add_callers(grouping, state, resolver, &accesses[i],
                                                            rows + i * state->tally.row_words);
    return added;
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    const struct hl_grouping *grouping = (const struct hl_grouping *)collector;
    if (grouping->stride <= 1)
        return add_accesses(grouping, state, batch->resolver, batch->accesses, batch->count);
    /* By a hash, so that the choice does not fall in step with a loop. */
    uint64_t largest_hash = UINT64_MAX / grouping->stride;
    struct hl_access chosen[HL_BATCH_SIZE];
    size_t count = 0;
    for (size_t at = 0; at < batch->count; at++) {
        const struct hl_access *access = &batch->accesses[at];
        if (hl_hash_mix(hl_hash_mix(access->time, access->address), at) <= largest_hash)
            chosen[count++] = *access;
    }
    return add_accesses(grouping, state, batch->resolver, chosen, count);
}

static bool merge(struct hl_collector *collector, void *state)
{
    return hl_tally_merge(&((struct hl_grouping *)collector)->tally,
                          &((struct state *)state)->tally, collector->scan->workers);
}

static void free_state(void *own)
{
    struct state *state = own;
    hl_tally_free(&state->tally);
    hl_array_free(&state->counted);
}

static void free_grouping(struct hl_collector *collector)
{
    hl_tally_free(&((struct hl_grouping *)collector)->tally);
}

static const struct hl_collector_ops ops = {
    .size = sizeof(struct hl_grouping),
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .merge = merge,
    .free_state = free_state,
    .free = free_grouping,
};

static uint8_t add_pair_if(struct hl_tally *tally, bool is_wanted)
{
    tally->row_words += is_wanted ? PAIR : 0;
    return is_wanted ? (uint8_t)(tally->row_words - PAIR) : 0;
}

void hl_grouping_lay_out(struct hl_grouping *grouping, struct hl_key_list keys, unsigned extra_sums)
{
    grouping->collector.needs = extra_sums & HL_SUM_INCLUSIVE ? HL_NEED_CALLERS : 0;
    grouping->extra_sums = extra_sums;
    size_t words = 1;
    grouping->collector.takes_folded = extra_sums == 0;
    for (size_t i = 0; i < keys.count; i++) {
        enum hl_key_form form = keys.items[i]->form;
        grouping->key_offsets[i] = (uint8_t)words;
        grouping->collector.needs |= keys.items[i]->needs;
        grouping->collector.takes_folded &= keys.items[i]->takes_folded;
        words += (size_t)hl_key_has_name(form) + hl_key_has_number(form);
    }
    grouping->keys = keys;
    grouping->tally = (struct hl_tally){words, words + PAIR};
    grouping->latency_offset = add_pair_if(&grouping->tally, extra_sums & HL_SUM_LATENCY);
    grouping->squares_offset = add_pair_if(&grouping->tally, extra_sums & HL_SUM_SQUARES);
    grouping->scaled_offset = add_pair_if(&grouping->tally, extra_sums & HL_SUM_SCALED);
    grouping->inclusive_offset = add_pair_if(&grouping->tally, extra_sums & HL_SUM_INCLUSIVE);
}

struct hl_grouping *hl_grouping_new(struct hl_scan *scan, struct hl_key_list keys,
                                    unsigned extra_sums)
{
    struct hl_grouping *grouping = hl_scan_add(scan, &ops, 0);
    if (grouping)
        hl_grouping_lay_out(grouping, keys, extra_sums);
    return grouping;
}
