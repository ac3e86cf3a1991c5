#include "heaptrace/stack/callers.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

#include "heaptrace/stack/cfi.h"
#include "heaptrace/stack/wrappers.h"

/*
 * A walk has a budget: three of the program's own functions, or eight of which nothing is known.
 * A deep one has twice that.
 */
enum { BUDGET = 24, ORDINARY_COST = 8, UNKNOWN_COST = 3, MOST_STEPS = 2 * HL_SITE_MOST_FRAMES };

enum { SET_BITS = 11, WAYS = 4, WORD = sizeof(uintptr_t) };

/* A frame's rule, in words. */
struct step {
    uint16_t frame_size; /* 0 if the walk ends here */
    int16_t return_offset;
    int16_t frame_pointer_offset;
    uint8_t cost;
    bool uses_frame_pointer : 1;
    bool is_allocating : 1;
};
_Static_assert(sizeof(struct step) == sizeof(uint64_t), "a step is loaded at once");

/* The check is the address XOR the step, so a half-written entry matches nothing. */
static alignas(64) struct known_step {
    _Atomic uint64_t check;
    _Atomic uint64_t step;
} known[1 << SET_BITS][WAYS];

_Thread_local struct hl_stack_bounds hl_own_stack;

extern const char __start_hl_allocating[] __attribute__((visibility("hidden")));
extern const char __stop_hl_allocating[] __attribute__((visibility("hidden")));

static uint8_t cost_of(const struct hl_module *module, uintptr_t address)
{
    static const uint8_t costs[] = {
        [HL_FUNCTION_UNKNOWN] = UNKNOWN_COST, [HL_FUNCTION_ORDINARY] = ORDINARY_COST};
    if (module->role == HL_MODULE_PROGRAM)
        return costs[hl_program_function_at(address)];
    return module->role == HL_MODULE_LIBRARY ? UNKNOWN_COST : 0;
}

static struct step work_out_step(uintptr_t return_address)
{
    uintptr_t call = return_address - 1;
    struct step step = {.is_allocating = call >= (uintptr_t)__start_hl_allocating &&
                                         call < (uintptr_t)__stop_hl_allocating};
    struct hl_module module;
    struct hl_frame_rule rule;
    if (!hl_module_at(call, &module) || !hl_frame_rule_at(module.frame_index, call, &rule) ||
        rule.frame_size < 0 || rule.frame_size / WORD > INT16_MAX)
        return step;
    step.frame_size = (uint16_t)(rule.frame_size / WORD);
    step.return_offset = (int16_t)(rule.return_offset / WORD);
    step.frame_pointer_offset = (int16_t)(rule.frame_pointer_offset / WORD);
    step.cost = cost_of(&module, call);
    step.uses_frame_pointer = rule.uses_frame_pointer;
    return step;
}

__attribute__((noinline)) static uint64_t learn_step(struct known_step *ways, uintptr_t address)
{
    struct step step = work_out_step(address);
    uint64_t bits;
    memcpy(&bits, &step, sizeof(bits));
    unsigned way = 0;
    while (way < WAYS && atomic_load_explicit(&ways[way].check, memory_order_relaxed) != 0)
        way++;
    struct known_step *entry = &ways[way < WAYS ? way : address % WAYS];
    atomic_store_explicit(&entry->step, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, address ^ bits, memory_order_relaxed);
    return bits;
}

static inline uint64_t step_bits(uintptr_t address)
{
    struct known_step *ways = known[(address ^ address >> SET_BITS) % (1 << SET_BITS)];
    for (unsigned way = 0; way < WAYS; way++) {
        uint64_t bits = atomic_load_explicit(&ways[way].step, memory_order_relaxed);
        if (HL_LIKELY((atomic_load_explicit(&ways[way].check, memory_order_relaxed) ^ bits) ==
                      address))
            return bits;
    }
    return learn_step(ways, address);
}

static inline bool read_word(uintptr_t address, uintptr_t low, uintptr_t end, uintptr_t *word)
{
    if (HL_UNLIKELY(address < low || address > end - WORD))
        return false;
    memcpy(word, (const void *)address, WORD);
    return true;
}

static inline uintptr_t without_signature(uintptr_t return_address)
{
#ifdef __aarch64__
    return_address &= (UINT64_C(1) << 48) - 1;
#endif
    return return_address;
}

static inline bool step_out(struct hl_call *call, struct step step, uintptr_t end)
{
    uintptr_t low = call->stack_pointer;
    uintptr_t top =
        (step.uses_frame_pointer ? call->frame_pointer : low) + (uintptr_t)step.frame_size * WORD;
    call->stack_pointer = top;
    return top > low &&
           read_word(top + (uintptr_t)step.return_offset * WORD, low, end, &call->return_address) &&
           (step.frame_pointer_offset == 0 ||
            read_word(top + (uintptr_t)step.frame_pointer_offset * WORD, low, end,
                      &call->frame_pointer)) &&
           (call->return_address = without_signature(call->return_address)) != 0;
}

static void add_frame(struct hl_stack *stack, uintptr_t frame)
{
    for (unsigned at = 0; at < stack->count; at++) {
        if (stack->frames[at] == frame)
            return;
    }
    stack->frames[stack->count++] = frame;
}

static void add_distance(struct hl_stack *stack, unsigned steps, uintptr_t bytes)
{
    stack->has_layout &= steps < HL_COUNT(stack->layout.distances) && bytes % WORD == 0 &&
                         bytes > 0 && bytes / WORD <= UINT8_MAX;
    if (stack->has_layout)
        stack->layout.distances[steps] = (uint8_t)(bytes / WORD);
}

bool hl_walk_callers(struct hl_call call, bool is_deep, struct hl_stack *stack)
{
    uintptr_t end = hl_readable_end(call.stack_pointer), last_place = call.stack_pointer - WORD;
    int budget = is_deep ? 2 * BUDGET : BUDGET;
    stack->count = 0;
    stack->has_layout = true;
    stack->layout = (struct hl_stack_layout){0};
    for (unsigned steps = 0;; steps++) {
        uint64_t bits = step_bits(call.return_address);
        struct step step;
        memcpy(&step, &bits, sizeof(step));
        add_frame(stack, call.return_address);
        budget -= step.cost;
        if (step.is_allocating || step.frame_size == 0 || budget <= 0 ||
            stack->count == HL_SITE_MOST_FRAMES || steps == MOST_STEPS)
            return !step.is_allocating;
        if (!step_out(&call, step, end)) {
            stack->has_layout = false;
            return true;
        }
        uintptr_t place = call.stack_pointer + (uintptr_t)step.return_offset * WORD;
        add_distance(stack, steps, place - last_place);
        last_place = place;
    }
}

void hl_callers_forget(void)
{
    for (size_t set = 0; set < HL_COUNT(known); set++) {
        for (unsigned way = 0; way < WAYS && known[set][way].check != 0; way++)
            known[set][way].check = known[set][way].step = 0;
    }
}
