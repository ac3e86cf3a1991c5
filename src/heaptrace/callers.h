/*
 * Finds who asked for memory. Usually that is the return address. From a wrapper, such as strdup or
 * std::vector, the stack is unwound once with libgcc, and after that by the frame sizes seen then.
 */
#pragma once

#include <stdint.h>

/* Where an interposed function was called from. */
struct hl_call {
    uintptr_t return_address;
    const char *stack; /* the caller's stack pointer */
};

#define HL_THIS_CALL \
    ((struct hl_call){(uintptr_t)__builtin_return_address(0), __builtin_dwarf_cfa()})

/* Stores from 1 to HL_SITE_MOST_FRAMES return addresses, innermost first, and returns how many. */
unsigned hl_walk_callers(struct hl_call call, uint64_t *frames);
