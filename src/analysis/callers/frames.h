/* A sample's stack as functions, with those that the compiler inlined. For one thread. */
#pragma once

#include "analysis/callers/chain.h"
#include "analysis/decode/decoder.h"

struct hl_frame_reader {
    struct hl_resolver *resolver;
    struct hl_recorded_unwinder unwinder;
    struct hl_chain chain;
    struct hl_memo known; /* from a position in a backing to its frames, in the arena */
    struct hl_arena arena;
    HL_ARRAY(struct hl_frame) frames; /* of one batch */
    uint64_t stacks, cut_short;
};

/* `reader` must be zeroed. */
void hl_frame_reader_init(struct hl_frame_reader *reader, struct hl_resolver *resolver);
void hl_frame_reader_free(struct hl_frame_reader *reader);

/*
 * Sets the frames of a batch whose code is resolved, from the records that it was decoded from.
 * They last until the next call. False when memory runs out.
 */
bool hl_read_frames(struct hl_frame_reader *reader, struct hl_access *accesses,
                    const struct hl_stack_record *records, size_t count);
