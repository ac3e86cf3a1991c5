#include "analysis/results/evidence.h"

#include "analysis/data/evidence.h"
#include "analysis/keys/data.h"

struct hl_row_evidence {
    struct hl_collector collector;
    const struct hl_grouping *grouping; /* its rows begin with the words of those asked for */
    struct hl_map costliest;            /* from those words to a struct share */
};

struct share {
    uint64_t weight;
    enum hl_type_evidence evidence;
};

static bool finish(struct hl_collector *collector)
{
    struct hl_row_evidence *rows = (struct hl_row_evidence *)collector;
    const struct hl_grouping *grouping = rows->grouping;
    rows->costliest = hl_map_make(grouping->tally.key_words - 1, sizeof(struct share));
    for (struct hl_tally_walk walk = {&grouping->tally}; hl_tally_next(&walk);) {
        struct share share = {
            hl_row_sums(grouping, walk.row).weight,
            (enum hl_type_evidence)hl_row_value(grouping, walk.row, grouping->keys.count - 1)
                .number};
        if (!hl_evidence_has_type(share.evidence))
            continue;
        bool is_new;
        struct share *best = hl_map_insert(&rows->costliest, walk.row, &is_new);
        if (!best)
            return false;
        if (is_new || share.weight > best->weight ||
            (share.weight == best->weight && share.evidence < best->evidence))
            *best = share;
    }
    return true;
}

static void free_rows(struct hl_collector *collector)
{
    hl_map_free(&((struct hl_row_evidence *)collector)->costliest);
}

static struct hl_key_value number_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(access->identity.evidence);
}

static bool has_key(const struct hl_key_list *keys, const struct hl_key *key)
{
    return hl_key_index(keys, key) < keys->count;
}

const struct hl_row_evidence *hl_collect_row_evidence(struct hl_scan *scan, struct hl_key_list keys)
{
    static const struct hl_key number = {.form = HL_KEY_NUMBER,
                                         .needs = HL_NEED_IDENTITY,
                                         .value_of = number_of,
                                         .reads_only_identity = true};
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_row_evidence), .finish = finish, .free = free_rows};
    bool names_data = has_key(&keys, &hl_data_key) || has_key(&keys, &hl_type_key) ||
                      has_key(&keys, &hl_field_key);
    if (!names_data || has_key(&keys, &hl_evidence_key) || keys.count == HL_MOST_KEYS)
        return NULL;
    struct hl_row_evidence *rows = hl_scan_add(scan, &ops, 0);
    keys.items[keys.count++] = &number;
    if (rows)
        rows->grouping = hl_collect_grouping(scan, keys, 0);
    return rows;
}

const char *hl_row_evidence(const struct hl_row_evidence *evidence, const uint64_t *row)
{
    const struct share *best = hl_map_find(&evidence->costliest, row);
    return best ? hl_evidence_name(best->evidence) : NULL;
}
