#include "analysis/collect/levels.h"

/* Only these bits of the word decide the operation and the level. */
#define DECIDING_BITS                                                   \
    (~(HL_SOURCE_MASK(HL_SOURCE_LOCK) | HL_SOURCE_MASK(HL_SOURCE_TLB) | \
       HL_SOURCE_MASK(HL_SOURCE_BLOCKED) | HL_SOURCE_MASK(HL_SOURCE_RESERVED)))

/* The samples of one level that have one latency. */
struct bin {
    size_t event;
    unsigned op;
    enum hl_level level;
    uint64_t latency;
    uint64_t samples;
    uint64_t weight;
};

static struct hl_key_value source_and_latency(struct hl_resolver *resolver,
                                              const struct hl_access *access)
{
    (void)resolver;
    return (struct hl_key_value){access->source & DECIDING_BITS, access->latency};
}

static int compare_levels(const struct bin *left, const struct bin *right)
{
    if (left->event != right->event)
        return HL_COMPARE(left->event, right->event);
    if (left->op != right->op)
        return HL_COMPARE(left->op - 1, right->op - 1); /* none comes last */
    return HL_COMPARE(left->level, right->level);
}

static int compare_bins(const void *left_pointer, const void *right_pointer)
{
    const struct bin *left = left_pointer, *right = right_pointer;
    int order = compare_levels(left, right);
    return order != 0 ? order : HL_COMPARE(left->latency, right->latency);
}

static uint64_t percentile(const struct bin *bins, uint64_t timed, unsigned percent)
{
    uint64_t rank = (timed * percent + 99) / 100;
    for (uint64_t seen = 0;; bins++) {
        seen += bins->latency ? bins->samples : 0;
        if (seen >= rank)
            return bins->latency;
    }
}

static struct hl_level_totals sum_bins(const struct bin *bins, size_t count)
{
    struct hl_level_totals totals = {bins->event, bins->op, bins->level};
    double latency = 0;
    for (size_t i = 0; i < count; i++) {
        totals.samples += bins[i].samples;
        totals.weight += bins[i].weight;
        totals.timed += bins[i].latency ? bins[i].samples : 0;
        latency += (double)bins[i].latency * (double)bins[i].samples;
    }
    if (totals.timed > 0) {
        totals.mean = latency / (double)totals.timed;
        totals.p50 = percentile(bins, totals.timed, 50);
        totals.p99 = percentile(bins, totals.timed, 99);
    }
    return totals;
}

static struct bin bin_of(const struct hl_grouping *grouping, const uint64_t *row)
{
    struct hl_key_value value = hl_row_value(grouping, row, 0);
    struct hl_sums sums = hl_row_sums(grouping, row);
    return (struct bin){hl_row_event(row),
                        hl_source_get(value.name, HL_SOURCE_OP) & (HL_OP_LOAD | HL_OP_STORE),
                        hl_source_level(value.name),
                        value.number,
                        sums.samples,
                        sums.weight};
}

static bool finish(struct hl_collector *collector)
{
    struct hl_levels *levels = (struct hl_levels *)collector;
    HL_ARRAY(struct bin) bins = {0};
    bool done = true;
    for (struct hl_tally_walk walk = {&levels->by_latency->tally}; done && hl_tally_next(&walk);)
        done = hl_array_push(&bins, bin_of(levels->by_latency, walk.row));
    hl_array_sort(&bins, compare_bins);
    for (size_t first = 0, end = 0; done && first < bins.count; first = end) {
        while (end < bins.count && compare_levels(&bins.items[end], &bins.items[first]) == 0)
            end++;
        done = hl_array_push(&levels->levels, sum_bins(bins.items + first, end - first));
    }
    hl_array_free(&bins);
    return done;
}

static void free_levels(struct hl_collector *collector)
{
    hl_array_free(&((struct hl_levels *)collector)->levels);
}

const struct hl_levels *hl_collect_levels(struct hl_scan *scan)
{
    static const struct hl_key key = {.form = HL_KEY_OWNED_ADDRESS, .value_of = source_and_latency};
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_levels), .finish = finish, .free = free_levels};
    struct hl_levels *levels = hl_scan_add(scan, &ops, 0);
    if (levels)
        levels->by_latency = hl_collect_grouping(scan, HL_KEYS(&key), 0);
    return levels;
}
