#include "analysis/results/breakdown.h"

/* A word is in the first class whose bits it has; the last class of each takes the rest. */
struct word_class {
    const char *key, *heading;
    uint64_t mask, bits;
};

#define EQUALS(field, value) HL_SOURCE_MASK(HL_SOURCE_##field), HL_SOURCE(HL_SOURCE_##field, value)
#define HAS(field, flag) HL_SOURCE(HL_SOURCE_##field, flag), HL_SOURCE(HL_SOURCE_##field, flag)
#define NUMBER(name) EQUALS(LEVEL_NUMBER, HL_LEVEL_NUMBER_##name)

static const struct word_class ops[] = {
    {"op_load", "Load", EQUALS(OP, HL_OP_LOAD)},
    {"op_store", "Store", EQUALS(OP, HL_OP_STORE)},
    {"op_load_store", "Ld+St", EQUALS(OP, HL_OP_LOAD | HL_OP_STORE)},
    {"op_prefetch", "Pfetch", HAS(OP, HL_OP_PREFETCH)},
    {"op_exec", "Exec", HAS(OP, HL_OP_EXECUTE)},
    {"op_other", "Other op"},
};

static const struct word_class caches[] = {
    {"cache_l1", "L1", NUMBER(L1)},
    {"cache_l2", "L2", NUMBER(L2)},
    {"cache_l3", "L3", NUMBER(L3)},
    {"cache_l4", "L4", NUMBER(L4)},
    {"cache_l1_buf", "L1-buf", NUMBER(FILL_BUFFER)},
    {"cache_l2_buf", "L2-buf", NUMBER(L2_MISS_BUFFER)},
    {"cache_other", "Other cache"},
};

static const struct word_class memories[] = {
    {"memory_ram", "RAM", NUMBER(RAM)},
    {"memory_msc", "MSC", NUMBER(MEMORY_SIDE_CACHE)},
    {"memory_uncached", "Uncach", NUMBER(UNCACHED)},
    {"memory_cxl", "CXL", NUMBER(CXL)},
    {"memory_io", "IO", NUMBER(IO)},
    {"memory_pmem", "PMEM", NUMBER(PMEM)},
    {"memory_other", "Other memory"},
};

static const struct word_class snoops[] = {
    {"snoop_hit", "Snoop hit", EQUALS(SNOOP, HL_SNOOP_HIT)},
    {"snoop_hitm", "HitM", EQUALS(SNOOP, HL_SNOOP_HIT_MODIFIED)},
    {"snoop_miss", "Snoop miss", EQUALS(SNOOP, HL_SNOOP_MISS)},
    {"snoop_other", "Other snoop"},
};

static const struct word_class tlbs[] = {
    {"dtlb_l1_hit", "TLB L1-Hit", EQUALS(TLB, HL_TLB_L1 | HL_TLB_HIT)},
    {"dtlb_l2_hit", "TLB L2-Hit", EQUALS(TLB, HL_TLB_L2 | HL_TLB_HIT)},
    {"dtlb_any_hit", "TLB L?-Hit", EQUALS(TLB, HL_TLB_L1 | HL_TLB_L2 | HL_TLB_HIT)},
    {"dtlb_miss", "TLB miss", HAS(TLB, HL_TLB_MISS)},
    {"dtlb_other", "Other TLB"},
};

static const char *const level_keys[HL_LEVEL_COUNT] = {
    [HL_LEVEL_L0] = "level_l0",
    [HL_LEVEL_L1] = "level_l1",
    [HL_LEVEL_FILL_BUFFER] = "level_fill_buffer",
    [HL_LEVEL_L2] = "level_l2",
    [HL_LEVEL_L3] = "level_l3",
    [HL_LEVEL_NODE_CACHE] = "level_node_cache",
    [HL_LEVEL_PEER_CACHE] = "level_peer_cache",
    [HL_LEVEL_L4] = "level_l4",
    [HL_LEVEL_LOCAL_RAM] = "level_local_ram",
    [HL_LEVEL_REMOTE_CACHE] = "level_remote_cache",
    [HL_LEVEL_REMOTE_RAM] = "level_remote_ram",
    [HL_LEVEL_CXL] = "level_cxl",
    [HL_LEVEL_PMEM] = "level_pmem",
    [HL_LEVEL_IO] = "level_io",
    [HL_LEVEL_UNCACHED] = "level_uncached",
    [HL_LEVEL_BEYOND_L1] = "level_beyond_l1",
    [HL_LEVEL_BEYOND_L2] = "level_beyond_l2",
    [HL_LEVEL_BEYOND_L3] = "level_beyond_l3",
    [HL_LEVEL_UNKNOWN] = "level_unknown",
};

/* The first five are perf's. The last has the values of the key `level`. */
static const struct kind {
    const char *name;
    const struct word_class *classes;
    size_t count;
} kinds[] = {
    {"op", ops, HL_COUNT(ops)},
    {"cache", caches, HL_COUNT(caches)},
    {"memory", memories, HL_COUNT(memories)},
    {"snoop", snoops, HL_COUNT(snoops)},
    {"dtlb", tlbs, HL_COUNT(tlbs)},
    {"level", NULL, HL_LEVEL_COUNT},
};
_Static_assert(HL_COUNT(ops) + HL_COUNT(caches) + HL_COUNT(memories) + HL_COUNT(snoops) +
                       HL_COUNT(tlbs) + HL_LEVEL_COUNT <=
                   HL_MOST_BREAKDOWN_COLUMNS,
               "a row has room for them");

struct hl_breakdown {
    struct hl_collector collector;
    const struct hl_grouping *by_word; /* its rows begin as the report's, and have one word more */
    HL_ARRAY(const struct kind *) kinds;
    size_t column_count;
    struct hl_map weights; /* one for each column, by the key words of the report's row */
    bool is_used[HL_MOST_BREAKDOWN_COLUMNS];
};

unsigned hl_breakdown_named(struct hl_span name)
{
    if (hl_span_is_ignoring_case(name, "mem"))
        name = hl_span_of("memory");
    for (unsigned at = 0; at < HL_COUNT(kinds); at++) {
        if (hl_span_is_ignoring_case(name, kinds[at].name))
            return 1U << at;
    }
    return 0;
}

static size_t class_of(const struct kind *kind, uint64_t word)
{
    if (!kind->classes)
        return hl_source_level(word);
    size_t at = 0;
    while ((word & kind->classes[at].mask) != kind->classes[at].bits)
        at++;
    return at;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_breakdown *breakdown = (struct hl_breakdown *)collector;
    const struct hl_grouping *by_word = breakdown->by_word;
    breakdown->weights =
        hl_map_make(by_word->tally.key_words - 1, breakdown->column_count * sizeof(uint64_t));
    for (struct hl_tally_walk walk = {&by_word->tally}; hl_tally_next(&walk);) {
        uint64_t word = hl_row_value(by_word, walk.row, by_word->keys.count - 1).number;
        uint64_t *weights = hl_map_insert(&breakdown->weights, walk.row, NULL);
        if (!weights)
            return false;
        for (size_t at = 0, first = 0; at < breakdown->kinds.count; at++) {
            size_t column = first + class_of(breakdown->kinds.items[at], word);
            weights[column] += hl_row_sums(by_word, walk.row).weight;
            breakdown->is_used[column] = true;
            first += breakdown->kinds.items[at]->count;
        }
    }
    return true;
}

static void free_breakdown(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_breakdown *)collector)->kinds);
    hl_map_free(&((struct hl_breakdown *)collector)->weights);
}

static struct hl_key_value word_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    (void)resolver;
    return hl_key_number(access->source);
}

const struct hl_breakdown *hl_collect_breakdown(struct hl_scan *scan, struct hl_key_list keys,
                                                unsigned set)
{
    static const struct hl_key word = {
        .form = HL_KEY_NUMBER, .value_of = word_of, .takes_folded = true};
    static const struct hl_collector_ops collector_ops = {
        .size = sizeof(struct hl_breakdown), .finish = finish, .free = free_breakdown};
    struct hl_breakdown *breakdown = hl_scan_add(scan, &collector_ops, 0);
    if (!breakdown)
        return NULL;
    for (; set != 0; set &= set - 1) {
        const struct kind *kind = &kinds[__builtin_ctz(set)];
        scan->failed |= !hl_array_push(&breakdown->kinds, kind);
        breakdown->column_count += kind->count;
    }
    keys.items[keys.count++] = &word;
    breakdown->by_word = hl_collect_grouping(scan, keys, 0);
    return breakdown;
}

/* As in perf, text leaves out a class that is empty in the whole report. */
void hl_breakdown_columns_add(const struct hl_breakdown *breakdown, struct hl_table *table)
{
    const bool *is_used = breakdown->is_used;
    for (size_t at = 0; at < breakdown->kinds.count; at++) {
        const struct kind *kind = breakdown->kinds.items[at];
        for (size_t i = 0; i < kind->count; i++) {
            struct hl_column column = {kind->classes ? kind->classes[i].key : level_keys[i],
                                       kind->classes ? kind->classes[i].heading
                                                     : hl_level_name((enum hl_level)i),
                                       *is_used++ ? HL_COLUMN_PERCENT : HL_COLUMN_DATA_ONLY};
            hl_table_add_column(table, column);
        }
    }
}

size_t hl_breakdown_fill(const struct hl_breakdown *breakdown, const uint64_t *row,
                         struct hl_value *values)
{
    /* With --children, a caller may have no samples of its own. */
    const uint64_t *weights = hl_map_find(&breakdown->weights, row);
    uint64_t total = breakdown->collector.scan->totals.events[hl_row_event(row)].weight;
    for (size_t at = 0; at < breakdown->column_count; at++)
        values[at] = hl_real(hl_percent(weights ? weights[at] : 0, total));
    return breakdown->column_count;
}
