#include "analysis/footprint/competition.h"

#include <math.h>

/* Sets are in use together when they are among this many consecutive samples. */
enum { SLICE_SAMPLES = 128 };

struct rival {
    struct hl_working_set *set;
    double samples, accesses, bytes;
};

enum hl_fit hl_level_for(const struct hl_cache_sizes *caches, const double bytes[HL_SCOPE_COUNT])
{
    for (unsigned level = 0; level < caches->count; level++) {
        enum hl_cache_scope scope = level + 1 < caches->count ? HL_NEAR_CACHES : HL_LAST_CACHE;
        if (bytes[scope] <= (double)caches->bytes[level])
            return HL_FITS_L1 + level;
    }
    return caches->count ? HL_FITS_MEMORY : HL_FIT_UNKNOWN;
}

/* Roughly what touching a line takes, in hits of the first level. Prefetching hides a sweep's. */
static double time_per_line(const struct hl_working_set *set, const struct hl_cache_sizes *caches)
{
    static const double times[HL_FIT_COUNT] = {1, 1, 3, 8, 40};
    double time = times[hl_level_for(caches, set->own)];
    return set->is_sweep ? fmin(time, times[HL_FITS_L3]) : time;
}

static uint32_t cache_of(const struct hl_data_sample *sample, enum hl_cache_scope scope)
{
    return scope == HL_NEAR_CACHES ? sample->tid : sample->last_cache;
}

/* The samples lie in one array, in order of time. */
static int compare_samples(const void *left, const void *right, void *scope)
{
    const struct hl_data_sample *one = *(struct hl_data_sample *const *)left;
    const struct hl_data_sample *other = *(struct hl_data_sample *const *)right;
    int order = HL_COMPARE(cache_of(one, *(enum hl_cache_scope *)scope),
                           cache_of(other, *(enum hl_cache_scope *)scope));
    return order != 0 ? order : HL_COMPARE(one, other);
}

static size_t list_rivals(struct hl_working_set *sets, struct hl_sample_span slice,
                          struct rival *rivals)
{
    size_t count = 0;
    for (size_t at = 0; at < slice.count; at++) {
        if (slice.items[at]->set == 0)
            continue;
        struct hl_working_set *set = &sets[slice.items[at]->set - 1];
        size_t index = 0;
        while (index < count && rivals[index].set != set)
            index++;
        if (index == count)
            rivals[count++] = (struct rival){set};
        rivals[index].samples++;
    }
    return count;
}

static void add_demands(const struct rival *rivals, size_t count, enum hl_cache_scope scope)
{
    for (const struct rival *own = rivals; own < rivals + count; own++) {
        double demand = 0;
        for (const struct rival *other = rivals; other < rivals + count; other++) {
            /* The lines that a row sweeps are as a rule those that it also looks up. */
            if (other->set->row != own->set->row || other->set->is_sweep == own->set->is_sweep)
                demand += fmin(other->bytes, own->bytes * other->accesses / own->accesses);
        }
        own->set->demand[scope] += demand * own->samples / (double)own->set->samples;
    }
}

void hl_compete(struct hl_working_set *sets, struct hl_sample_span samples,
                const struct hl_cache_sizes *caches, bool by_time)
{
    for (enum hl_cache_scope scope = 0; scope < HL_SCOPE_COUNT; scope++) {
        qsort_r((void *)samples.items, samples.count, sizeof(*samples.items), compare_samples,
                &scope);
        for (size_t start = 0, end = 0; start < samples.count; start = end) {
            while (end < HL_MIN(samples.count, start + SLICE_SAMPLES) &&
                   cache_of(samples.items[end], scope) == cache_of(samples.items[start], scope))
                end++;
            struct rival rivals[SLICE_SAMPLES];
            size_t count = list_rivals(
                sets, (struct hl_sample_span){samples.items + start, end - start}, rivals);
            for (struct rival *rival = rivals; rival < rivals + count; rival++) {
                const struct hl_working_set *set = rival->set;
                rival->accesses = rival->samples / (by_time ? time_per_line(set, caches) : 1);
                rival->bytes = set->own[scope] * (scope == HL_NEAR_CACHES ? set->crowding : 1);
            }
            add_demands(rivals, count, scope);
        }
    }
}
