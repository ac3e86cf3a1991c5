#include "analysis/stacks.h"

#include <stdlib.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "base/pipeline.h"

/* A waiting sample is these words, and then its frames from the root on. */
enum { EVENT, LEVEL, DATA, WEIGHT, DEPTH, FRAMES };

struct waiting HL_ARRAY_OF(uint64_t);

struct collector {
    struct hl_stacks *stacks;
    bool with_memory;
    struct waiting *slots;
};

static bool name_frames(void *context, const struct hl_worker *worker,
                        const struct hl_access *accesses, size_t count, struct hl_error *error)
{
    const struct collector *collector = context;
    struct hl_resolver *resolver = worker->resolver;
    struct waiting *waiting = &collector->slots[worker->slot];
    for (const struct hl_access *access = accesses; access < accesses + count; access++) {
        size_t depth = access->caller_count + 2;
        if (!hl_array_reserve(waiting, FRAMES + depth))
            return hl_fail_memory(error);
        uint64_t *words = waiting->items + waiting->count;
        waiting->count += FRAMES + depth;
        bool has_memory = collector->with_memory &&
                          resolver->session->measures[access->event].kind != HL_MEASURE_CODE;
        words[EVENT] = access->event;
        words[LEVEL] = has_memory ? hl_key_level(resolver, access).label : 0;
        words[DATA] = has_memory ? hl_key_data(resolver, access).label : 0;
        words[WEIGHT] = access->weight;
        words[DEPTH] = depth;
        words[FRAMES] = (uintptr_t)access->comm;
        for (size_t at = 0; at < access->caller_count; at++)
            words[FRAMES + access->caller_count - at] =
                (uintptr_t)hl_frame_label(resolver, &access->callers[at].place);
        words[FRAMES + depth - 1] = (uintptr_t)hl_frame_label(resolver, &access->code);
    }
    return true;
}

static bool add_to_tree(void *context, size_t slot, bool *stop, struct hl_error *error)
{
    (void)stop;
    const struct collector *collector = context;
    struct hl_stacks *stacks = collector->stacks;
    struct waiting *waiting = &collector->slots[slot];
    for (size_t at = 0; at < waiting->count; at += FRAMES + waiting->items[at + DEPTH]) {
        const uint64_t *words = waiting->items + at;
        uint64_t node = HL_NO_PARENT;
        for (size_t frame = 0; frame < words[DEPTH]; frame++) {
            const void *entry =
                hl_map_insert(&stacks->nodes, (uint64_t[]){node, words[FRAMES + frame]}, NULL);
            if (!entry)
                return hl_fail_memory(error);
            node = hl_map_index_of(&stacks->nodes, entry);
        }
        uint64_t *sums = hl_map_insert(
            &stacks->leaves, (uint64_t[]){node, words[EVENT], words[LEVEL], words[DATA]}, NULL);
        if (!sums)
            return hl_fail_memory(error);
        sums[0]++;
        sums[1] += words[WEIGHT];
    }
    waiting->count = 0;
    return true;
}

bool hl_collect_stacks(struct hl_stacks *stacks, const struct hl_session *session,
                       const struct hl_filter *filter, bool with_memory, struct hl_error *error)
{
    *stacks =
        (struct hl_stacks){hl_map_make(2, sizeof(uint64_t)), hl_map_make(4, 2 * sizeof(uint64_t))};
    size_t slot_count = hl_pipeline_slots(session->workers);
    struct collector collector = {stacks, with_memory, calloc(slot_count, sizeof(struct waiting))};
    if (!collector.slots)
        return hl_fail_memory(error);
    struct hl_visitor visitor = {HL_NEED_CODE | HL_NEED_CALLERS | (with_memory ? HL_NEED_DATUM : 0),
                                 &collector, name_frames, add_to_tree};
    bool done = hl_scan(session, filter, &visitor, &stacks->totals, error);
    for (size_t slot = 0; slot < slot_count; slot++)
        hl_array_free(&collector.slots[slot]);
    free(collector.slots);
    return done;
}

void hl_stacks_free(struct hl_stacks *stacks)
{
    hl_map_free(&stacks->nodes);
    hl_map_free(&stacks->leaves);
    hl_scan_totals_free(&stacks->totals);
}
