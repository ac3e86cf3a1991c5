#include "analysis/advice/rules/numa.h"

#define GAIN 0.4

enum {
    MOST_NODES = 64, /* beyond that, several share a number */
    NEARLY_ALL_PERCENT = 85,
    FEWEST_PAIRS = 10,
    REGION_SHIFT = 21, /* first touch places a huge page at once */
};

/* Of the accesses that memory served. */
struct usage {
    uint64_t samples[MOST_NODES], local[MOST_NODES]; /* by the node of the CPU */
    uint64_t all, all_local, remote_weight;
    uint64_t pairs, pairs_on_one_node; /* of a region's first sample with each later one */
};

static bool count_pair(struct usage *usage, struct hl_map *regions, uint64_t place, size_t node)
{
    bool is_new;
    size_t *first = hl_map_insert(regions, &(uint64_t){place >> REGION_SHIFT}, &is_new);
    if (!first)
        return false;
    if (is_new)
        *first = node;
    usage->pairs += !is_new;
    usage->pairs_on_one_node += !is_new && *first == node;
    return true;
}

static bool measure_usage(struct usage *usage, const struct hl_suspect *suspect,
                          const struct hl_features *features)
{
    struct hl_map regions = hl_map_make(1, sizeof(size_t));
    bool done = true;
    for (size_t at = 0; done && at < suspect->accesses.count; at++) {
        const struct hl_kept_access *access = suspect->accesses.items[at];
        enum hl_level level = hl_source_level(access->source);
        usage->remote_weight += level == HL_LEVEL_REMOTE_RAM ? access->sample.weight : 0;
        int32_t node = hl_features_cpu(features, access->sample.cpu).node;
        if (node < 0 || (level != HL_LEVEL_REMOTE_RAM && level != HL_LEVEL_LOCAL_RAM))
            continue;
        usage->all++;
        usage->all_local += level == HL_LEVEL_LOCAL_RAM;
        usage->samples[node % MOST_NODES]++;
        usage->local[node % MOST_NODES] += level == HL_LEVEL_LOCAL_RAM;
        done = count_pair(usage, &regions, access->sample.place, (size_t)node);
    }
    hl_map_free(&regions);
    return done;
}

/* The node that has nearly all of the counts, or MOST_NODES. */
static size_t dominant_node(const uint64_t *counts, uint64_t all)
{
    size_t node = 0;
    while (node < MOST_NODES && hl_percent(counts[node], all) < NEARLY_ALL_PERCENT)
        node++;
    return node;
}

/* False when the data is shared and already spread, which no placement improves. */
static bool add_remedy(struct hl_buffer *text, const struct usage *usage)
{
    size_t user = dominant_node(usage->samples, usage->all);
    size_t home = dominant_node(usage->local, usage->all_local);
    if (user < MOST_NODES)
        hl_buffer_format(text,
                         "Node %zu uses it: give it its first touch from a thread on that node, or "
                         "bind it there (mbind, numactl --membind=%zu).",
                         user, user);
    else if (usage->pairs >= FEWEST_PAIRS &&
             hl_percent(usage->pairs_on_one_node, usage->pairs) >= NEARLY_ALL_PERCENT)
        hl_buffer_add_text(text, "Each part of it is used by one node: give each part its first "
                                 "touch from the thread that will use it, and pin the threads.");
    else if (home < MOST_NODES || (usage->all > 0 && usage->all_local == 0))
        hl_buffer_add_text(text, "Several nodes use it, and one holds it: interleave it (mbind, "
                                 "numactl --interleave=all), or keep a copy on each node.");
    else if (usage->all == 0)
        hl_buffer_add_text(text, "Give it its first touch from the threads that use it, or "
                                 "interleave it if they all use all of it.");
    else
        return false;
    return true;
}

bool hl_advise_numa(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    for (size_t at = 0; evidence->is_measured && at < evidence->suspects.count; at++) {
        const struct hl_suspect *suspect = &evidence->suspects.items[at];
        struct usage usage = {0};
        if (!measure_usage(&usage, suspect, &evidence->scan->session->recording->features))
            return false;
        double percent = hl_kept_percent(suspect, usage.remote_weight);
        struct hl_buffer text = {0};
        hl_buffer_format(&text, "Another node's memory serves %.0f%% of its cost",
                         hl_percent(usage.remote_weight, suspect->kept_weight));
        hl_add_cost_per_size(&text, suspect, percent);
        hl_buffer_add_text(&text, ". ");
        if (percent < HL_LEAST_ADVISED_PERCENT || !add_remedy(&text, &usage))
            hl_buffer_free(&text);
        else if (!hl_propose(evidence, items, hl_advice_on(suspect, "placement", percent, GAIN),
                             &text))
            return false;
    }
    return true;
}
