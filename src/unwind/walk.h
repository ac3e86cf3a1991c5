/*
 * From a sample's user registers and copy of the stack to its callers. Each address must lie in
 * mapped code, and a walk that cannot be sure of the next one stops and says so.
 */
#pragma once

#include "sample/sample.h"
#include "unwind/rule.h"

enum { HL_MOST_UNWOUND_FRAMES = 1024 };

struct hl_architecture;

/* The code of the sampled process. */
struct hl_unwind_code {
    const struct hl_architecture *architecture; /* one that has `sampled` */
    void *context;
    /* NULL where no code is mapped. */
    const struct hl_unwind_rule *(*rule_at)(void *context, uint64_t address);
    /* IBS gives its own address with the registers of the later interrupt, as the chain starts. */
    bool has_skidded_registers;
};

enum hl_stack_end {
    HL_STACK_COMPLETE,    /* it reaches the start of the thread or coroutine */
    HL_STACK_BEYOND_COPY, /* these two are cut short */
    HL_STACK_CALLER_UNKNOWN,
};

/*
 * The first address is where the thread was. As with return addresses, the byte before each of the
 * others belongs to the instruction that its frame is at.
 */
struct hl_unwound_stack {
    enum hl_stack_end end;
    size_t count;
    uint64_t addresses[HL_MOST_UNWOUND_FRAMES];
};

/*
 * `kernels_chain` is the user part of the chain that the kernel found by frame pointers, or empty.
 * It leads on beyond the copy for as long as the code keeps frame pointers. False if the sample
 * has no 64-bit user registers.
 */
bool hl_unwind(const struct hl_unwind_code *code, const struct hl_sample *sample,
               struct hl_words kernels_chain, struct hl_unwound_stack *stack);
