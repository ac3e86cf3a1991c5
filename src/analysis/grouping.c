#include "analysis/grouping.h"

#include <stdatomic.h>

#include "base/workers.h"

enum { MOST_ROW_WORDS = 1 + 2 * HL_MOST_KEYS + HL_SUM_INCLUSIVE_WEIGHT + 1 };

struct grouping_scan {
    struct hl_grouping *groupings;
    size_t count;
    unsigned workers;
    struct hl_tally *tallies; /* for each worker, one for each grouping */
    atomic_size_t next_shard;
};

static unsigned lay_out(struct hl_grouping *grouping)
{
    unsigned needs = grouping->last_sum == HL_SUM_INCLUSIVE_WEIGHT ? HL_NEED_CALLERS : 0;
    size_t words = 1;
    for (size_t i = 0; i < grouping->keys.count; i++) {
        const struct hl_key *key = grouping->keys.items[i];
        grouping->key_offsets[i] = (uint8_t)words;
        words += (size_t)hl_key_has_label(key->form) + hl_key_has_number(key->form);
        needs |= key->needs;
    }
    grouping->tally = (struct hl_tally){words, words + grouping->last_sum + 1};
    return needs;
}

/* A key at a time, so that each call goes where the last one did. */
static void fill_keys(const struct hl_grouping *grouping, struct hl_resolver *resolver,
                      const struct hl_access *accesses, size_t count, uint64_t *rows)
{
    size_t row_words = grouping->tally.row_words;
    for (size_t k = 0; k < grouping->keys.count; k++) {
        const struct hl_key key = *grouping->keys.items[k];
        bool has_label = hl_key_has_label(key.form), has_number = hl_key_has_number(key.form);
        uint64_t *words = rows + grouping->key_offsets[k];
        if (key.fill) {
            key.fill(resolver, accesses, count, words, row_words);
            continue;
        }
        for (size_t i = 0; i < count; i++, words += row_words) {
            struct hl_key_value value = key.value_of(resolver, &accesses[i]);
            if (has_label)
                words[0] = value.label;
            if (has_number)
                words[has_label] = value.number;
        }
    }
}

static void fill_sums(const struct hl_grouping *grouping, const struct hl_access *accesses,
                      size_t count, uint64_t *rows)
{
    size_t key_words = grouping->tally.key_words, row_words = grouping->tally.row_words;
    enum hl_sum last = grouping->last_sum;
    for (size_t i = 0; i < count; i++, rows += row_words) {
        uint64_t *sums = rows + key_words;
        rows[0] = (uint64_t)accesses[i].event + 1;
        sums[HL_SUM_SAMPLES] = 1;
        sums[HL_SUM_WEIGHT] = accesses[i].weight;
        if (last >= HL_SUM_LATENCY) {
            sums[HL_SUM_TIMED] = accesses[i].latency != 0;
            sums[HL_SUM_LATENCY] = accesses[i].latency;
        }
        if (last >= HL_SUM_INCLUSIVE_WEIGHT) {
            sums[HL_SUM_INCLUSIVE_SAMPLES] = 1;
            sums[HL_SUM_INCLUSIVE_WEIGHT] = accesses[i].weight;
        }
    }
}

/* The rows that one sample has been counted in. */
struct counted_rows HL_ARRAY_OF(uint64_t);

static bool is_counted(const struct counted_rows *counted, const uint64_t *row,
                       const struct hl_tally *tally)
{
    for (size_t at = 0; at < counted->count; at += tally->row_words) {
        size_t word = 1;
        while (word < tally->key_words && counted->items[at + word] == row[word])
            word++;
        if (word == tally->key_words)
            return true;
    }
    return false;
}

/* Counts a sample in the rows that it would have had, had it been taken in each of its callers. */
static bool add_callers(const struct hl_grouping *grouping, struct hl_resolver *resolver,
                        const struct hl_access *access, const uint64_t *own_row,
                        struct counted_rows *counted, struct hl_tally *tally)
{
    size_t row_words = tally->row_words;
    counted->count = 0;
    if (!hl_array_reserve(counted, (access->caller_count + 1) * row_words))
        return false;
    memcpy(counted->items, own_row, row_words * sizeof(*own_row));
    counted->count = row_words;

    struct hl_access in_caller = *access;
    in_caller.flags &= (uint8_t)~HL_ACCESS_NO_IP;
    for (size_t i = 0; i < access->caller_count; i++) {
        in_caller.ip = access->callers[i].address;
        in_caller.code = access->callers[i].place;
        in_caller.callers++;
        in_caller.caller_count--;
        uint64_t *row = memcpy(counted->items + counted->count, own_row, row_words * sizeof(*row));
        fill_keys(grouping, resolver, &in_caller, 1, row);
        memset(row + tally->key_words, 0, HL_SUM_INCLUSIVE_SAMPLES * sizeof(*row));
        if (!is_counted(counted, row, tally))
            counted->count += row_words;
    }
    return hl_tally_add(tally, counted->items + row_words, counted->count / row_words - 1);
}

static bool add_accesses(const struct hl_grouping *grouping, struct hl_resolver *resolver,
                         const struct hl_access *accesses, size_t count, struct hl_tally *tally)
{
    uint64_t rows[HL_BATCH_SIZE * MOST_ROW_WORDS];
    fill_keys(grouping, resolver, accesses, count, rows);
    fill_sums(grouping, accesses, count, rows);
    bool added = hl_tally_add(tally, rows, count);
    if (grouping->last_sum < HL_SUM_INCLUSIVE_WEIGHT)
        return added;

    struct counted_rows counted = {0};
    for (size_t i = 0; added && i < count; i++)
        added = accesses[i].caller_count == 0 ||
                add_callers(grouping, resolver, &accesses[i], rows + i * tally->row_words, &counted,
                            tally);
    hl_array_free(&counted);
    return added;
}

static bool visit(void *context, const struct hl_worker *worker, const struct hl_access *accesses,
                  size_t count, struct hl_error *error)
{
    const struct grouping_scan *scan = context;
    for (size_t i = 0; i < scan->count; i++) {
        if (!add_accesses(&scan->groupings[i], worker->resolver, accesses, count,
                          &scan->tallies[worker->number * scan->count + i]))
            return hl_fail_memory(error);
    }
    return true;
}

static bool merge_shards(void *context, unsigned worker, struct hl_error *error)
{
    (void)worker;
    struct grouping_scan *scan = context;
    for (size_t shard; (shard = atomic_fetch_add(&scan->next_shard, 1)) < HL_TALLY_SHARDS;) {
        for (size_t i = 0; i < scan->workers * scan->count; i++) {
            if (!hl_tally_merge_shard(&scan->groupings[i % scan->count].tally, &scan->tallies[i],
                                      shard))
                return hl_fail_memory(error);
        }
    }
    return true;
}

bool hl_group_samples(const struct hl_session *session, const struct hl_filter *filter,
                      struct hl_grouping *groupings, size_t count, struct hl_scan_totals *totals,
                      struct hl_error *error)
{
    size_t tally_count = session->workers * count;
    struct grouping_scan scan = {groupings, count, session->workers,
                                 calloc(tally_count, sizeof(struct hl_tally))};
    if (!scan.tallies)
        return hl_fail_memory(error);
    struct hl_visitor visitor = {.context = &scan, .visit = visit};
    for (size_t i = 0; i < count; i++)
        visitor.needs |= lay_out(&groupings[i]);
    for (size_t i = 0; i < tally_count; i++)
        scan.tallies[i] = groupings[i % count].tally;

    bool done = hl_scan(session, filter, &visitor, totals, error);
    if (done && !hl_workers_run(session->workers, merge_shards, &scan, error)) {
        hl_scan_totals_free(totals);
        done = false;
    }
    for (size_t i = 0; i < tally_count; i++)
        hl_tally_free(&scan.tallies[i]);
    free(scan.tallies);
    return done;
}

void hl_grouping_free(struct hl_grouping *grouping)
{
    hl_tally_free(&grouping->tally);
}
