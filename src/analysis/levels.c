#include "analysis/levels.h"

/* Only these bits of the word decide the operation and the level. */
#define DECIDING_BITS                                                   \
    (~(HL_SOURCE_MASK(HL_SOURCE_LOCK) | HL_SOURCE_MASK(HL_SOURCE_TLB) | \
       HL_SOURCE_MASK(HL_SOURCE_BLOCKED) | HL_SOURCE_MASK(HL_SOURCE_RESERVED)))

/* The samples of one level that have one latency. */
struct bin {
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

struct hl_grouping hl_level_grouping(void)
{
    static const struct hl_key key = {.form = HL_KEY_OWNED_ADDRESS, .value_of = source_and_latency};
    return (struct hl_grouping){{{&key}, 1}, HL_SUM_WEIGHT};
}

static int compare_bins(const void *left_pointer, const void *right_pointer)
{
    const struct bin *left = left_pointer, *right = right_pointer;
    if (left->op != right->op)
        return HL_COMPARE(left->op - 1, right->op - 1); /* none comes last */
    if (left->level != right->level)
        return HL_COMPARE(left->level, right->level);
    return HL_COMPARE(left->latency, right->latency);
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
    struct hl_level_totals totals = {bins->op, bins->level};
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

bool hl_levels_of(const struct hl_grouping *grouping, const struct hl_event_ranking *event,
                  struct hl_level_list *levels)
{
    size_t count = event->rows.count;
    struct bin *bins = calloc(count + 1, sizeof(*bins));
    if (!bins)
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *row = event->rows.items[i].row;
        struct hl_key_value value = hl_row_value(grouping, row, 0);
        bins[i] = (struct bin){
            hl_source_get(value.label, HL_SOURCE_OP) & (HL_OP_LOAD | HL_OP_STORE),
            hl_source_level(value.label), value.number, hl_row_sum(grouping, row, HL_SUM_SAMPLES),
            hl_row_sum(grouping, row, HL_SUM_WEIGHT)};
    }
    hl_sort(bins, count, sizeof(*bins), compare_bins);

    bool added = true;
    for (size_t first = 0, end = 0; added && first < count; first = end) {
        while (end < count && bins[end].op == bins[first].op &&
               bins[end].level == bins[first].level)
            end++;
        added = hl_array_push(levels, sum_bins(bins + first, end - first));
    }
    free(bins);
    return added;
}
