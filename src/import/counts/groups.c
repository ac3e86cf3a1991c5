#include "import/counts/groups.h"

#include <string.h>

#include "base/map.h"

/* No PMU has the counters for more. */
#define LARGEST_GROUP 32

static bool holds(const uint64_t *keys, size_t start, size_t end, uint64_t key)
{
    for (size_t at = start; at < end; at++) {
        if (keys[at] == key)
            return true;
    }
    return false;
}

static bool find_repeat(const uint64_t *keys, size_t count, bool *found)
{
    if (count <= LARGEST_GROUP) {
        for (size_t at = 1; at < count && !*found; at++)
            *found = holds(keys, 0, at, keys[at]);
        return true;
    }
    struct hl_map seen = hl_map_make(1, sizeof(uint64_t));
    bool added = true, done = true;
    for (size_t at = 0; done && added && at < count; at++)
        done = hl_map_insert(&seen, &keys[at], &added) != NULL;
    hl_map_free(&seen);
    *found = !added;
    return done;
}

/* Starts a group at each event that the current one has already. Returns where the last starts. */
static size_t split_forwards(struct hl_counter *counters, const uint64_t *keys, size_t count,
                             size_t *previous)
{
    size_t start = 0;
    for (size_t at = 0; at < count; at++) {
        if (at - start == LARGEST_GROUP || holds(keys, start, at, keys[at])) {
            *previous = start;
            start = at;
        }
        counters[at].group = at == start;
    }
    return start;
}

static void split_backwards(struct hl_counter *counters, const uint64_t *keys, size_t count)
{
    size_t end = count;
    for (size_t at = count; at-- > 0;) {
        counters[at].group = at == 0;
        if (end - at > LARGEST_GROUP || holds(keys, at + 1, end, keys[at])) {
            end = at + 1;
            counters[end].group = 1;
        }
    }
}

/*
 * Marks the first counter of each group, in a stretch of equal coverage. Read forwards, "a cycles
 * b cycles" ends in a group that adds nothing, which nobody would open; then it is read backwards.
 */
static void mark_leaders(struct hl_counter *counters, const uint64_t *keys, size_t count)
{
    size_t previous = 0;
    size_t last = split_forwards(counters, keys, count, &previous);
    bool adds_nothing = last > 0;
    for (size_t at = last; at < count; at++)
        adds_nothing = adds_nothing && holds(keys, previous, last, keys[at]);
    if (adds_nothing)
        split_backwards(counters, keys, count);
}

bool hl_infer_groups(struct hl_counter *counters, const struct hl_reading *readings,
                     const uint64_t *keys, size_t count)
{
    bool repeats = false;
    if (!find_repeat(keys, count, &repeats))
        return false;
    if (!repeats)
        return true;
    for (size_t start = 0, end = 1; start < count; end++) {
        if (end < count && readings[end].coverage == readings[start].coverage)
            continue;
        mark_leaders(counters + start, keys + start, end - start);
        start = end;
    }
    for (size_t at = 1; at < count; at++)
        counters[at].group += counters[at - 1].group;
    return true;
}

size_t hl_repeated_length(const uint64_t *keys, size_t count)
{
    for (size_t length = 1; length <= count / 2; length++) {
        if (count % length == 0 &&
            memcmp(keys, keys + length, (count - length) * sizeof(*keys)) == 0)
            return length;
    }
    return count;
}
