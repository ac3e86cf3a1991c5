/* Logs blocks and mappings with their call stacks. */
#pragma once

#include "heaptrace/flood.h"
#include "heaptrace/stack/callers.h"

/* The two tests are all that a hook does during a flood. Each counts the call. */
static HL_ALWAYS_INLINE bool hl_may_skip_allocation(const void *block, size_t size,
                                                    struct hl_call call)
{
    return HL_LIKELY(--hl_flood_counts.allocations_left >= 0) &&
           hl_flood_hides_allocation(
               (uintptr_t)block, size,
               hl_flood_caller(call.return_address, call.stack_pointer, size));
}

static inline bool hl_may_skip_free(const void *block)
{
    return HL_UNLIKELY(!block) ||
           (HL_LIKELY(--hl_flood_counts.frees_left >= 0) && hl_flood_hides_free((uintptr_t)block));
}

/* Returns the block. The call comes in parts, which then stay in registers. */
void *hl_log_allocation(void *block, size_t size, uintptr_t return_address, uintptr_t stack_pointer,
                        uintptr_t frame_pointer);

/* Call before the block is handed back, when another thread may get its address. */
void hl_log_free(const void *block);

void hl_log_mapping(void *start, size_t size, struct hl_call call);
