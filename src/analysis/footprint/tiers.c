#include "analysis/footprint/tiers.h"

#include <string.h>

#include "analysis/footprint/lines.h"

enum {
    OCTAVES = 65,
    TIER_OCTAVES = 3, /* chance spreads evenly used data over this many */
    REACH = 2,        /* in octaves, within which strays join a tier */
    MOST_NEIGHBOURS = 16,
    FEWEST_NEIGHBOURS = 6,
    FEWEST_TO_SPLIT = 3 * HL_FEWEST_SAMPLES,
    SMALLEST_TIER_PERCENT = 3,
};

/* The logarithm of the distance that the neighbours take up, on the side where they are nearer. */
static uint8_t octave_of(const uint64_t *sorted, size_t count, uint64_t region, size_t neighbours)
{
    size_t first = hl_partition_point(i, count, sorted[i] < region);
    size_t last = hl_partition_point(i, count, sorted[i] <= region) - 1;
    uint64_t above = first + neighbours < count ? sorted[first + neighbours] - region : UINT64_MAX;
    uint64_t below = last >= neighbours ? region - sorted[last - neighbours] : UINT64_MAX;
    uint64_t distance = HL_MIN(above, below);
    return distance ? (uint8_t)(64 - __builtin_clzll(distance)) : 0;
}

/* The start of the fullest run of octaves, or OCTAVES if none has `fewest` samples. */
static size_t fullest_run(const size_t *counts, size_t fewest)
{
    size_t best = OCTAVES;
    for (size_t start = 0; start < OCTAVES; start++) {
        size_t count = 0;
        for (size_t at = start; at < HL_MIN(start + TIER_OCTAVES, OCTAVES); at++)
            count += counts[at];
        if (count >= fewest && counts[start] > 0) {
            best = start;
            fewest = count + 1;
        }
    }
    return best;
}

static void claim(size_t *counts, size_t *owners, size_t start)
{
    for (size_t at = start - HL_MIN(start, REACH); at < start + TIER_OCTAVES + REACH; at++) {
        bool is_inside = at >= start && at < start + TIER_OCTAVES;
        if (at >= OCTAVES || (owners[at] != OCTAVES && (!is_inside || counts[at] == 0)))
            continue;
        owners[at] = start;
        counts[at] = is_inside ? 0 : counts[at];
    }
}

static void group_octaves(size_t *counts, size_t fewest, uint8_t *tier_of_octave)
{
    size_t owners[OCTAVES], start;
    bool starts_tier[OCTAVES] = {0};
    for (size_t at = 0; at < OCTAVES; at++)
        owners[at] = OCTAVES;
    for (size_t tiers = 0; tiers < HL_MOST_TIERS && (start = fullest_run(counts, fewest)) < OCTAVES;
         tiers++) {
        claim(counts, owners, start);
        starts_tier[start] = true;
    }
    for (size_t at = 0; at < OCTAVES; at++) {
        tier_of_octave[at] = owners[at] == OCTAVES ? HL_NO_TIER : 0;
        for (size_t denser = 0; owners[at] != OCTAVES && denser < owners[at]; denser++)
            tier_of_octave[at] += starts_tier[denser];
    }
}

void hl_split_into_tiers(struct hl_sample_span samples, unsigned shift, uint64_t *room,
                         uint8_t *tiers)
{
    size_t count = samples.count;
    if (count < FEWEST_TO_SPLIT) {
        memset(tiers, count >= HL_FEWEST_SAMPLES ? 0 : HL_NO_TIER, count);
        return;
    }
    for (size_t at = 0; at < count; at++)
        room[at] = samples.items[at]->place >> shift;
    hl_sort_lines(room, room + count, count);

    size_t neighbours = HL_MAX(HL_MIN(count / 16, MOST_NEIGHBOURS), FEWEST_NEIGHBOURS);
    size_t counts[OCTAVES] = {0};
    for (size_t at = 0; at < count; at++)
        counts[tiers[at] = octave_of(room, count, samples.items[at]->place >> shift, neighbours)]++;
    uint8_t tier_of_octave[OCTAVES];
    group_octaves(counts, HL_MAX(count * SMALLEST_TIER_PERCENT / 100, HL_FEWEST_SAMPLES),
                  tier_of_octave);
    for (size_t at = 0; at < count; at++)
        tiers[at] = tier_of_octave[tiers[at]];
}
