#include "analysis/collect/stacks.h"

#include "analysis/keys/callers.h"
#include "analysis/keys/data.h"
#include "analysis/keys/hardware.h"

/*
 * A sample waits for its turn as these words. Its thread and its frames follow from the root on,
 * each as the label and symbol of its node.
 */
enum { EVENT, LEVEL, DATA, WEIGHT, DEPTH, FRAMES };

static size_t word_count(uint64_t depth)
{
    return FRAMES + 2 * (size_t)depth;
}

static void name_frames(const struct hl_stacks *stacks, struct hl_resolver *resolver,
                        const struct hl_access *access, uint64_t *words)
{
    bool has_memory = (stacks->details & HL_STACKS_BY_MEMORY) &&
                      resolver->session->measures[access->event].kind != HL_MEASURE_CODE;
    words[EVENT] = access->event;
    words[LEVEL] = has_memory ? (uintptr_t)hl_access_label(resolver, &hl_level_key, access) : 0;
    words[DATA] = has_memory ? (uintptr_t)hl_access_label(resolver, &hl_data_key, access) : 0;
    words[WEIGHT] = access->weight;
    words[DEPTH] = access->frame_count + 1;
    uint64_t *next = words + FRAMES;
    *next++ = (uintptr_t)access->comm;
    *next++ = 0;
    for (size_t at = access->frame_count; at-- > 0;) {
        const struct hl_frame *frame = &access->frames[at];
        uint64_t symbol =
            stacks->details & HL_STACKS_BY_SYMBOL ? (uintptr_t)frame->place.symbol : 0;
        *next++ = (uintptr_t)hl_frame_label(resolver, &frame->place);
        *next++ = frame->is_inlined ? HL_INLINED_FRAME : symbol;
    }
}

static bool add(const struct hl_collector *collector, void *state, const struct hl_batch *batch)
{
    (void)state;
    for (size_t at = 0; at < batch->count; at++) {
        size_t size = word_count(batch->accesses[at].frame_count + 1) * sizeof(uint64_t);
        void *words = hl_buffer_reserve(batch->in_order, size);
        if (!words)
            return false;
        name_frames((const struct hl_stacks *)collector, batch->resolver, &batch->accesses[at],
                    words);
        batch->in_order->size += size;
    }
    return true;
}

static bool add_to_tree(struct hl_stacks *stacks, const uint64_t *words)
{
    uint64_t node = HL_NO_PARENT;
    for (size_t at = FRAMES; at < word_count(words[DEPTH]); at += 2) {
        const void *entry =
            hl_map_insert(&stacks->nodes, (uint64_t[]){node, words[at], words[at + 1]}, NULL);
        if (!entry)
            return false;
        node = hl_map_index_of(&stacks->nodes, entry);
    }
    uint64_t *sums = hl_map_insert(
        &stacks->leaves, (uint64_t[]){node, words[EVENT], words[LEVEL], words[DATA]}, NULL);
    if (!sums)
        return false;
    sums[0]++;
    sums[1] += words[WEIGHT];
    return true;
}

static bool take_in_order(struct hl_collector *collector, const struct hl_buffer *bytes, bool *stop)
{
    (void)stop;
    const uint64_t *words = (const void *)bytes->data;
    for (size_t at = 0; at < bytes->size / sizeof(*words); at += word_count(words[at + DEPTH])) {
        if (!add_to_tree((struct hl_stacks *)collector, words + at))
            return false;
    }
    return true;
}

static void free_stacks(struct hl_collector *collector)
{
    struct hl_stacks *stacks = (struct hl_stacks *)collector;
    hl_map_free(&stacks->nodes);
    hl_map_free(&stacks->leaves);
}

static const struct hl_collector_ops ops = {
    .size = sizeof(struct hl_stacks),
    .add = add,
    .take_in_order = take_in_order,
    .free = free_stacks,
};

const struct hl_stacks *hl_collect_stacks(struct hl_scan *scan, unsigned details)
{
    struct hl_stacks *stacks = hl_scan_add(
        scan, &ops, HL_NEED_CALLERS | (details & HL_STACKS_BY_MEMORY ? HL_NEED_IDENTITY : 0));
    if (stacks) {
        stacks->details = details;
        stacks->nodes = hl_map_make(3, sizeof(uint64_t));
        stacks->leaves = hl_map_make(4, 2 * sizeof(uint64_t));
    }
    return stacks;
}
