#include "analysis/collect/grouping.h"

struct shared {
    struct hl_collector collector;
    bool is_of_code;
    HL_ARRAY(struct hl_grouping *) members;
    struct hl_grouping *source; /* by instruction, or by all their keys; NULL while there is one */
};

/* The name is the backing, or one of these. */
enum { UNMAPPED_CODE, NO_INSTRUCTION };

static struct hl_key_value instruction_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    (void)resolver;
    if (HL_UNLIKELY(access->flags & HL_ACCESS_NO_IP))
        return (struct hl_key_value){NO_INSTRUCTION};
    const struct hl_mapping *mapping = access->code.mapping;
    return (struct hl_key_value){mapping ? (uintptr_t)mapping->backing : UNMAPPED_CODE,
                                 hl_access_code_position(access)};
}

HL_DEFINE_FILLER(fill_instruction, instruction_of, true)

static const struct hl_key instruction_key = {.form = HL_KEY_OWNED_ADDRESS,
                                              .needs = HL_NEED_CODE,
                                              .value_of = instruction_of,
                                              .fill = fill_instruction};

/* `mapping` is room for one that has every position at its own address. */
static struct hl_access access_at(struct hl_resolver *resolver, struct hl_key_value instruction,
                                  struct hl_mapping *mapping)
{
    struct hl_access access = {.flags = instruction.name == NO_INSTRUCTION ? HL_ACCESS_NO_IP : 0,
                               .access_ip = instruction.number};
    if (instruction.name > NO_INSTRUCTION) {
        *mapping = (struct hl_mapping){.backing = hl_pointer_in(instruction.name)};
        access.code = hl_resolve_position(resolver, mapping->backing, instruction.number);
        access.code.mapping = mapping;
    }
    return access;
}

static void copy_pair(uint64_t *row, size_t offset, const uint64_t *from, size_t from_offset)
{
    if (offset > 0)
        memcpy(row + offset, from + from_offset, 2 * sizeof(*row));
}

static bool add_row(const struct shared *shared, const struct hl_grouping *member,
                    struct hl_tally *rows, const uint64_t *from)
{
    const struct hl_grouping *source = shared->source;
    struct hl_resolver *resolver = member->collector.scan->resolver;
    struct hl_mapping mapping;
    struct hl_access access = {0};
    if (shared->is_of_code)
        access = access_at(resolver, hl_row_value(source, from, 0), &mapping);
    uint64_t row[HL_MOST_ROW_WORDS] = {from[0]};
    for (size_t at = 0; at < member->keys.count; at++) {
        const struct hl_key *key = member->keys.items[at];
        struct hl_key_value value =
            shared->is_of_code ? key->value_of(resolver, &access)
                               : hl_row_value(source, from, hl_key_index(&source->keys, key));
        uint64_t *words = row + member->key_offsets[at];
        if (hl_key_has_name(key->form))
            *words++ = value.name;
        if (hl_key_has_number(key->form))
            *words = value.number;
    }
    copy_pair(row, rows->key_words, from, source->tally.key_words);
    copy_pair(row, member->latency_offset, from, source->latency_offset);
    copy_pair(row, member->squares_offset, from, source->squares_offset);
    copy_pair(row, member->scaled_offset, from, source->scaled_offset);
    return hl_tally_add(rows, row, 1);
}

static bool fill_members(struct hl_collector *collector)
{
    const struct shared *shared = (const struct shared *)collector;
    struct hl_grouping *source = shared->source;
    bool done = true;
    for (size_t at = 0; source && done && at < shared->members.count; at++) {
        struct hl_grouping *member = shared->members.items[at];
        struct hl_tally rows = member->tally;
        for (struct hl_tally_walk walk = {&source->tally}; done && hl_tally_next(&walk);)
            done = add_row(shared, member, &rows, walk.row);
        done = done && hl_tally_merge(&member->tally, &rows, 1);
        hl_tally_free(&rows);
    }
    if (source)
        hl_tally_free(&source->tally);
    return done;
}

static void free_shared(struct hl_collector *collector)
{
    hl_array_free(&((struct shared *)collector)->members);
}

static struct shared *shared_of(struct hl_scan *scan, bool is_of_code)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct shared), .end_first_pass = fill_members, .free = free_shared};
    for (size_t at = 0; at < scan->collectors.count; at++) {
        struct shared *known = (struct shared *)scan->collectors.items[at];
        if (known->collector.ops == &ops && known->is_of_code == is_of_code)
            return known;
    }
    struct shared *added = hl_scan_add(scan, &ops, 0);
    if (added)
        added->is_of_code = is_of_code;
    return added;
}

/* Any other key would multiply the rows. */
static bool can_share(const struct hl_grouping *grouping, bool is_of_code)
{
    for (size_t at = 0; at < grouping->keys.count; at++) {
        const struct hl_key *key = grouping->keys.items[at];
        if (is_of_code ? !key->reads_only_instruction : !key->reads_only_identity)
            return false;
    }
    return !(grouping->extra_sums & HL_SUM_INCLUSIVE);
}

static void take_over(struct hl_grouping *source, struct hl_grouping *member)
{
    struct hl_key_list keys = source->keys;
    for (size_t at = 0; at < member->keys.count; at++) {
        const struct hl_key *key = member->keys.items[at];
        if (!key->reads_only_instruction && hl_key_index(&keys, key) == keys.count)
            keys.items[keys.count++] = key;
    }
    hl_grouping_lay_out(source, keys, source->extra_sums | member->extra_sums);
    member->collector.wants_pass = false;
}

const struct hl_grouping *hl_collect_grouping(struct hl_scan *scan, struct hl_key_list keys,
                                              unsigned extra_sums)
{
    struct hl_grouping *grouping = hl_grouping_new(scan, keys, extra_sums);
    bool is_of_code = keys.count > 0 && keys.items[0]->reads_only_instruction;
    struct shared *shared =
        grouping && can_share(grouping, is_of_code) ? shared_of(scan, is_of_code) : NULL;
    if (!shared)
        return grouping;
    scan->failed |= !hl_array_push(&shared->members, grouping);
    if (shared->members.count == 2)
        shared->source = hl_grouping_new(scan, is_of_code ? HL_KEYS(&instruction_key) : keys, 0);
    for (size_t at = 0; shared->source && at < shared->members.count; at++)
        take_over(shared->source, shared->members.items[at]);
    return grouping;
}
