/*
 * Finds who asked for memory. The step from each return address to the next is worked out once, and
 * a walk reads only what is known to be stack: a thread's own, or on any other, such as that of a
 * coroutine, the rest of the page in use.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "process/heap.h"

/* Where a hook was called from. */
struct hl_call {
    uintptr_t return_address;
    uintptr_t stack_pointer;
    uintptr_t frame_pointer;
};

/* On x86-64 and aarch64 the hook has saved its caller's frame pointer at its own. */
#define HL_THIS_CALL                                                                            \
    ((struct hl_call){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
                      *(uintptr_t *)__builtin_frame_address(0)})

/* For hooks that log the block which they return. A walk that meets one is inside an allocator. */
#define HL_ALLOCATES __attribute__((section("hl_allocating")))

/* Where the return addresses lie: each so many words above the one before. A zero ends it. */
struct hl_stack_layout {
    uint8_t distances[16];
};

struct hl_stack {
    unsigned count;
    uint64_t frames[HL_SITE_MOST_FRAMES]; /* innermost first; a recursion appears once */
    bool has_layout;                      /* it can describe this stack, which is whole */
    struct hl_stack_layout layout;
};

/* This thread's stack, where that is known. */
extern _Thread_local struct hl_stack_bounds {
    uintptr_t low;
    uintptr_t high;
} hl_own_stack;

/* The end of the memory above the stack pointer that is sure to be mapped. */
static inline uintptr_t hl_readable_end(uintptr_t stack_pointer)
{
    enum { SMALLEST_PAGE = 4096 };
    if (HL_LIKELY(stack_pointer >= hl_own_stack.low && stack_pointer < hl_own_stack.high))
        return hl_own_stack.high;
    return ((stack_pointer - 1) | (SMALLEST_PAGE - 1)) + 1;
}

/* Walks to a few frames beyond the wrappers. False for a call made inside a hooked allocator. */
bool hl_walk_callers(struct hl_call call, bool is_deep, struct hl_stack *stack);

/* Drops the steps that were worked out. */
void hl_callers_forget(void);
