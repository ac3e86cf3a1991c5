#include "heaptrace/stack/names.h"

#include <string.h>

#include "heaptrace/writer.h"

enum { DEFINED_BITS = 13, LAYOUT_BITS = 11, WAYS = 2 };

#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* Names that the recorder knows. One that falls out is just defined again. */
static _Atomic uint64_t defined[1 << DEFINED_BITS];

/*
 * By return address and stack pointer. A layout is only a guess: one that is wrong or half written
 * gives a name that was never defined.
 */
static alignas(64) struct guess {
    alignas(32) volatile struct hl_stack_layout layout;
    _Atomic uint64_t last_name; /* a defined one, which spares a cache miss in `defined` */
} guesses[1 << LAYOUT_BITS][WAYS];

static _Atomic uint64_t unloads;

/* No multiplication waits for the one before. */
static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash << 23 | hash >> 41) ^ word * MULTIPLIER;
}

static inline uint64_t first_hash(uintptr_t return_address, enum hl_site_kind kind, bool is_deep)
{
    uint64_t variant =
        atomic_load_explicit(&unloads, memory_order_relaxed) << 8 | kind << 1 | is_deep;
    return (return_address ^ variant << 48) * MULTIPLIER;
}

static inline uint64_t name_from(uint64_t hash)
{
    return (hash * MULTIPLIER >> HL_LOG_SMALL_BITS | 1) << HL_LOG_SMALL_BITS;
}

static inline _Atomic uint64_t *defined_entry(uint64_t name)
{
    return &defined[name >> (64 - DEFINED_BITS)];
}

static inline bool is_defined(uint64_t name)
{
    return atomic_load_explicit(defined_entry(name), memory_order_acquire) == name;
}

static inline uint64_t name_by_layout(uint64_t hash, const volatile struct hl_stack_layout *layout,
                                      uintptr_t stack_pointer, uintptr_t end)
{
    uintptr_t place = stack_pointer - sizeof(uintptr_t);
    for (size_t at = 0, distance;
         at < HL_COUNT(layout->distances) && (distance = layout->distances[at]); at++) {
        place += distance * sizeof(uintptr_t);
        if (HL_UNLIKELY(place > end - sizeof(uintptr_t)))
            return name_from(0);
        uintptr_t word;
        memcpy(&word, (const void *)place, sizeof(word));
        hash = mix(hash, word + distance);
    }
    return name_from(hash);
}

static uint64_t define(uint64_t name, enum hl_site_kind kind, const uint64_t *frames,
                       unsigned count)
{
    if (is_defined(name))
        return name;
    uint64_t words[2 + HL_SITE_MOST_FRAMES];
    words[0] = count;
    words[1] = name;
    for (unsigned at = 0; at < count; at++)
        words[2 + at] = frames[at];
    hl_log_entry(HL_LOG_STACK, kind, words, 2 + count);
    atomic_store_explicit(defined_entry(name), name, memory_order_release);
    return name;
}

__attribute__((noinline)) static uint64_t name_by_walking(const struct hl_call *call,
                                                          enum hl_site_kind kind, bool is_deep,
                                                          struct guess *ways)
{
    struct hl_stack stack;
    if (!hl_walk_callers(*call, is_deep, &stack))
        return 0;
    uint64_t hash = first_hash(call->return_address, kind, is_deep);
    if (!stack.has_layout) {
        for (unsigned at = 0; at < stack.count; at++)
            hash = mix(hash, stack.frames[at]);
        return define(name_from(hash), kind, stack.frames, stack.count);
    }
    ways[1].layout = ways[0].layout;
    ways[0].layout = stack.layout;
    return define(name_by_layout(hash, &stack.layout, call->stack_pointer, UINTPTR_MAX), kind,
                  stack.frames, stack.count);
}

uint64_t hl_name_stack(const struct hl_call *call, enum hl_site_kind kind, bool is_deep)
{
    uint64_t hash = first_hash(call->return_address, kind, is_deep);
    uintptr_t end = hl_readable_end(call->stack_pointer);
    struct guess *ways =
        guesses[hl_hash_slot(call->return_address + call->stack_pointer + is_deep, LAYOUT_BITS)];
    for (struct guess *way = ways; way < ways + WAYS; way++) {
        uint64_t name = name_by_layout(hash, &way->layout, call->stack_pointer, end);
        if (HL_LIKELY(name == atomic_load_explicit(&way->last_name, memory_order_acquire)))
            return name;
        if (is_defined(name)) {
            atomic_store_explicit(&way->last_name, name, memory_order_release);
            return name;
        }
    }
    return name_by_walking(call, kind, is_deep, ways);
}

uint64_t hl_name_frame(uintptr_t return_address, enum hl_site_kind kind)
{
    return define(name_from(first_hash(return_address, kind, false)), kind,
                  &(uint64_t){return_address}, 1);
}

void hl_forget_stacks(void)
{
    unloads++;
    hl_callers_forget();
}
