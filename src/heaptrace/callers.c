#include "heaptrace/callers.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

#include "heaptrace/wrappers.h"
#include "process/heap.h"

/* What is known of a return address. Other values are the size of a wrapper's frame. */
enum step { STEP_UNKNOWN, STEP_STOP, STEP_UNWIND };

/* A size that turns out wrong, as with alloca, must not lead beyond the top of the stack. */
enum { LARGEST_TRUSTED_FRAME = 2048 };

enum { TABLE_BITS = 15, WAYS = 4, STEP_BITS = 16 };

/* An address and its step share a word, so threads need no lock. */
static _Atomic uint64_t known[1 << TABLE_BITS];

static inline _Atomic uint64_t *ways_of(uintptr_t address)
{
    return &known[(address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS)) & ~(WAYS - 1U)];
}

static inline bool is_for(uint64_t word, uintptr_t address)
{
    return (word ^ (uint64_t)address << STEP_BITS) >> STEP_BITS == 0;
}

static inline unsigned step_of(uintptr_t address)
{
    _Atomic uint64_t *ways = ways_of(address);
    for (unsigned way = 0; way < WAYS; way++) {
        uint64_t word = atomic_load_explicit(&ways[way], memory_order_relaxed);
        if (is_for(word, address))
            return (uint16_t)word;
    }
    return STEP_UNKNOWN;
}

static void remember(uintptr_t address, unsigned step)
{
    _Atomic uint64_t *ways = ways_of(address);
    unsigned chosen = address % WAYS;
    for (unsigned way = 0; way < WAYS; way++) {
        uint64_t word = atomic_load_explicit(&ways[way], memory_order_relaxed);
        if (word == 0 || is_for(word, address)) {
            chosen = way;
            break;
        }
    }
    atomic_store_explicit(&ways[chosen], (uint64_t)address << STEP_BITS | step,
                          memory_order_relaxed);
}

static inline uintptr_t word_below(const char *stack)
{
    uintptr_t word;
    memcpy(&word, stack - sizeof(word), sizeof(word));
    return word;
}

/* The shortcut needs the return address at the very top of a frame, where x86 puts it. */
static void learn_frame(struct hl_call wrapper, struct hl_call caller)
{
    uintptr_t size = (uintptr_t)caller.stack - (uintptr_t)wrapper.stack;
    unsigned before = step_of(wrapper.return_address);
    bool is_regular = size >= sizeof(uintptr_t) && size <= LARGEST_TRUSTED_FRAME &&
                      word_below(caller.stack) == caller.return_address &&
                      (before == STEP_UNKNOWN || before == size);
    remember(wrapper.return_address, is_regular ? (unsigned)size : STEP_UNWIND);
}

static bool is_last(uintptr_t address)
{
    unsigned step = step_of(address);
    if (step != STEP_UNKNOWN)
        return step == STEP_STOP;
    if (hl_is_in_wrapper(address))
        return false;
    remember(address, STEP_STOP);
    return true;
}

struct unwinding {
    struct hl_call latest;
    uint64_t *frames;
    unsigned count;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument)
{
    struct unwinding *walk = argument;
    struct hl_call call = {_Unwind_GetIP(context), (const char *)_Unwind_GetCFA(context)};
    if (walk->count == 0 && call.return_address != walk->latest.return_address)
        return _URC_NO_REASON; /* still inside the tracker */
    if (call.return_address == 0)
        return _URC_END_OF_STACK;
    if (walk->count > 0)
        learn_frame(walk->latest, call);
    walk->latest = call;
    walk->frames[walk->count++] = call.return_address;
    return is_last(call.return_address) || walk->count == HL_SITE_MOST_FRAMES ? _URC_END_OF_STACK
                                                                              : _URC_NO_REASON;
}

__attribute__((noinline)) static unsigned unwind(struct hl_call call, uint64_t *frames)
{
    int saved_errno = errno;
    struct unwinding walk = {.latest = call, .frames = frames};
    frames[0] = call.return_address;
    if (!is_last(call.return_address))
        _Unwind_Backtrace(visit_frame, &walk);
    /* A wrapper with no caller that can be found is not worth trying again. */
    if (walk.count < HL_SITE_MOST_FRAMES && step_of(walk.latest.return_address) == STEP_UNKNOWN)
        remember(walk.latest.return_address, STEP_STOP);
    errno = saved_errno;
    return HL_MAX(walk.count, 1U);
}

unsigned hl_walk_callers(struct hl_call call, uint64_t *frames)
{
    struct hl_call next = call;
    for (unsigned count = 1;; count++) {
        frames[count - 1] = next.return_address;
        unsigned step = step_of(next.return_address);
        if (HL_LIKELY(step == STEP_STOP) || count == HL_SITE_MOST_FRAMES)
            return count;
        if (step == STEP_UNKNOWN || step == STEP_UNWIND)
            return unwind(call, frames);
        next.stack += step;
        next.return_address = word_below(next.stack);
    }
}
