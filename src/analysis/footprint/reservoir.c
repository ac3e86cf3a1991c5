#include "analysis/footprint/reservoir.h"

static void halve(struct hl_reservoir *reservoir)
{
    size_t count = 0;
    reservoir->halvings++;
    for (size_t at = 0; at < reservoir->kept.count; at++) {
        if (hl_reservoir_takes(reservoir, reservoir->kept.items[at].hash))
            reservoir->kept.items[count++] = reservoir->kept.items[at];
    }
    reservoir->kept.count = count;
}

bool hl_reservoir_add(struct hl_reservoir *reservoir, const struct hl_kept_access *access)
{
    pthread_mutex_lock(&reservoir->adding);
    while (reservoir->kept.count == HL_MOST_KEPT_ACCESSES &&
           hl_reservoir_takes(reservoir, access->hash))
        halve(reservoir);
    bool done =
        !hl_reservoir_takes(reservoir, access->hash) || hl_array_push(&reservoir->kept, *access);
    pthread_mutex_unlock(&reservoir->adding);
    return done;
}

/* The hash comes before the address, so that samples without a time are in no telling order. */
static int compare_accesses(const void *left, const void *right)
{
    const struct hl_kept_access *one = left, *other = right;
    if (one->event != other->event)
        return HL_COMPARE(one->event, other->event);
    if (one->sample.time != other->sample.time)
        return HL_COMPARE(one->sample.time, other->sample.time);
    const uint64_t pairs[][2] = {
        {one->hash, other->hash},
        {one->sample.tid, other->sample.tid},
        {one->sample.cpu, other->sample.cpu},
        {one->sample.weight, other->sample.weight},
    };
    size_t at = 0;
    while (at + 1 < HL_COUNT(pairs) && pairs[at][0] == pairs[at][1])
        at++;
    return HL_COMPARE(pairs[at][0], pairs[at][1]);
}

void hl_reservoir_sort(struct hl_reservoir *reservoir)
{
    hl_array_sort(&reservoir->kept, compare_accesses);
}
