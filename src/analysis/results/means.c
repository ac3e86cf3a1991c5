#include "analysis/results/means.h"

#include "analysis/keys/hardware.h"

static const struct {
    struct hl_column column;
    const struct hl_key *key;
    const char *aliases[2];
} kinds[HL_MEAN_COUNT] = {
    {{"weight1", "Mean latency"}, &hl_latency_key},
    {{"weight2", "Mean ins_lat"}, &hl_instruction_latency_key, {"ins_lat"}},
    {{"weight3", "Mean stage"}, &hl_stage_cycles_key, {"retire_lat", "p_stage_cyc"}},
};

struct total {
    double samples, cycles;
};

struct hl_means {
    struct hl_collector collector;
    /* Their rows begin as the report's, and have one word more. NULL where not asked for. */
    const struct hl_grouping *by_value[HL_MEAN_COUNT];
    struct hl_map totals; /* one for each kind, by the key words of the report's row */
};

unsigned hl_mean_named(struct hl_span name)
{
    for (unsigned at = 0; at < HL_MEAN_COUNT; at++) {
        const char *const *aliases = kinds[at].aliases;
        if (hl_span_is_ignoring_case(name, kinds[at].column.key) ||
            (aliases[0] && hl_span_is_ignoring_case(name, aliases[0])) ||
            (aliases[1] && hl_span_is_ignoring_case(name, aliases[1])))
            return 1U << at;
    }
    return 0;
}

static bool add_up(struct hl_means *means, size_t kind)
{
    const struct hl_grouping *by_value = means->by_value[kind];
    for (struct hl_tally_walk walk = {&by_value->tally}; hl_tally_next(&walk);) {
        uint64_t cycles = hl_row_value(by_value, walk.row, by_value->keys.count - 1).number;
        if (cycles == HL_NO_NUMBER)
            continue;
        struct total *totals = hl_map_insert(&means->totals, walk.row, NULL);
        if (!totals)
            return false;
        double samples = (double)hl_row_sums(by_value, walk.row).samples;
        totals[kind].samples += samples;
        totals[kind].cycles += samples * (double)cycles;
    }
    return true;
}

static bool finish(struct hl_collector *collector)
{
    struct hl_means *means = (struct hl_means *)collector;
    for (size_t kind = 0; kind < HL_MEAN_COUNT; kind++) {
        if (means->by_value[kind] && !add_up(means, kind))
            return false;
    }
    return true;
}

static void free_means(struct hl_collector *collector)
{
    hl_map_free(&((struct hl_means *)collector)->totals);
}

const struct hl_means *hl_collect_means(struct hl_scan *scan, struct hl_key_list keys, unsigned set)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_means), .finish = finish, .free = free_means};
    struct hl_means *means = hl_scan_add(scan, &ops, 0);
    keys.count++;
    for (size_t kind = 0; means && kind < HL_MEAN_COUNT; kind++) {
        keys.items[keys.count - 1] = kinds[kind].key;
        if (set >> kind & 1 && (means->by_value[kind] = hl_collect_grouping(scan, keys, 0)))
            means->totals = hl_map_make(means->by_value[kind]->tally.key_words - 1,
                                        HL_MEAN_COUNT * sizeof(struct total));
    }
    return means;
}

void hl_mean_columns_add(const struct hl_means *means, struct hl_table *table)
{
    for (size_t kind = 0; kind < HL_MEAN_COUNT; kind++) {
        if (means->by_value[kind])
            hl_table_add_column(table, kinds[kind].column);
    }
}

size_t hl_means_fill(const struct hl_means *means, const uint64_t *row, struct hl_value *values)
{
    const struct total *totals = hl_map_find(&means->totals, row);
    size_t count = 0;
    for (size_t kind = 0; kind < HL_MEAN_COUNT; kind++) {
        if (means->by_value[kind])
            values[count++] = totals && totals[kind].samples > 0
                                  ? hl_real(totals[kind].cycles / totals[kind].samples)
                                  : HL_NULL;
    }
    return count;
}
