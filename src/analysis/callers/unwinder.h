/* Unwinds the copies of stacks that `perf record --call-graph dwarf` stores. For one thread. */
#pragma once

#include "analysis/resolve/resolver.h"
#include "unwind/walk.h"

struct hl_recorded_unwinder {
    struct hl_resolver *resolver;
    struct hl_map binaries; /* by struct hl_object */
    struct hl_memo rules;   /* by backing and position */
    const struct hl_space *space;
    uint32_t moment;
    struct hl_unwound_stack stack;
};

/* `unwinder` must be zeroed. */
void hl_recorded_unwinder_init(struct hl_recorded_unwinder *unwinder, struct hl_resolver *resolver);
void hl_recorded_unwinder_free(struct hl_recorded_unwinder *unwinder);

/* NULL where stacks of the recorded machine cannot be unwound. */
const struct hl_architecture *hl_unwound_architecture(const struct hl_session *session);

/* The result lasts until the next call. NULL if this sample cannot be unwound. */
const struct hl_unwound_stack *hl_unwind_recorded(struct hl_recorded_unwinder *unwinder,
                                                  const struct hl_access *access,
                                                  const struct hl_sample *sample,
                                                  struct hl_words kernels_chain);
