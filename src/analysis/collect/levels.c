#include "analysis/collect/levels.h"

/* The word's bits for the TLB decide nothing here, so the name keeps `ibs_locality` in them. */
#define DECIDING_BITS                                                   \
    (~(HL_SOURCE_MASK(HL_SOURCE_LOCK) | HL_SOURCE_MASK(HL_SOURCE_TLB) | \
       HL_SOURCE_MASK(HL_SOURCE_BLOCKED) | HL_SOURCE_MASK(HL_SOURCE_RESERVED)))

static struct hl_key_value source_and_latency(struct hl_resolver *resolver,
                                              const struct hl_access *access)
{
    (void)resolver;
    return (struct hl_key_value){(access->source & DECIDING_BITS) |
                                     HL_SOURCE(HL_SOURCE_TLB, access->ibs_locality),
                                 access->latency};
}

HL_DEFINE_FILLER(fill, source_and_latency, true)

static int compare_levels(const struct hl_latency_bin *left, const struct hl_latency_bin *right)
{
    if (left->event != right->event)
        return HL_COMPARE(left->event, right->event);
    if (left->op != right->op)
        return HL_COMPARE(left->op - 1, right->op - 1); /* none comes last */
    return HL_COMPARE(left->level, right->level);
}

static int compare_bins(const void *left_pointer, const void *right_pointer)
{
    const struct hl_latency_bin *left = left_pointer, *right = right_pointer;
    int order = compare_levels(left, right);
    return order != 0 ? order : HL_COMPARE(left->latency, right->latency);
}

static uint64_t percentile(const struct hl_latency_bin *bins, uint64_t timed, unsigned percent)
{
    uint64_t rank = (timed * percent + 99) / 100;
    for (uint64_t seen = 0;; bins++) {
        seen += bins->latency ? bins->samples : 0;
        if (seen >= rank)
            return bins->latency;
    }
}

static struct hl_level_totals sum_bins(const struct hl_latency_bin *bins, size_t count)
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

static struct hl_latency_bin bin_of(const struct hl_grouping *grouping, const uint64_t *row)
{
    struct hl_key_value value = hl_row_value(grouping, row, 0);
    struct hl_sums sums = hl_row_sums(grouping, row);
    const struct hl_access access = {.source = value.name & DECIDING_BITS,
                                     .ibs_locality =
                                         (uint8_t)hl_source_get(value.name, HL_SOURCE_TLB)};
    return (struct hl_latency_bin){
        hl_row_event(row), hl_access_direction(&access), hl_source_level(access.source),
        value.number,      hl_access_locality(&access),  sums.samples,
        sums.weight};
}

static bool finish(struct hl_collector *collector)
{
    struct hl_levels *levels = (struct hl_levels *)collector;
    for (struct hl_tally_walk walk = {&levels->by_latency->tally}; hl_tally_next(&walk);) {
        if (!hl_array_push(&levels->bins, bin_of(levels->by_latency, walk.row)))
            return false;
    }
    hl_array_sort(&levels->bins, compare_bins);
    const struct hl_latency_bin *bins = levels->bins.items;
    for (size_t first = 0, end = 0; first < levels->bins.count; first = end) {
        while (end < levels->bins.count && compare_levels(&bins[end], &bins[first]) == 0)
            end++;
        if (!hl_array_push(&levels->levels, sum_bins(bins + first, end - first)))
            return false;
    }
    return true;
}

static void free_levels(struct hl_collector *collector)
{
    struct hl_levels *levels = (struct hl_levels *)collector;
    hl_array_free(&levels->bins);
    hl_array_free(&levels->levels);
}

const struct hl_levels *hl_collect_levels(struct hl_scan *scan)
{
    static const struct hl_key key = {
        .form = HL_KEY_OWNED_ADDRESS, .value_of = source_and_latency, .fill = fill};
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct hl_levels), .finish = finish, .free = free_levels};
    struct hl_levels *levels = hl_scan_add(scan, &ops, 0);
    if (levels)
        levels->by_latency = hl_collect_grouping(scan, HL_KEYS(&key), 0);
    return levels;
}
