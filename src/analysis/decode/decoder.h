/* Turns a chunk's sample records into accesses, a batch at a time. */
#pragma once

#include "analysis/decode/fold.h"
#include "analysis/session/session.h"
#include "perfdata/chunk.h"

/* A sample whose callers may be asked for later. */
struct hl_stack_record {
    const struct hl_sample_layout *layout; /* NULL for an event without callers */
    struct hl_record record;
};

struct hl_decoded {
    size_t count;
    struct hl_access accesses[HL_BATCH_SIZE];
    struct hl_stack_record stacks[HL_BATCH_SIZE];
};

struct hl_decoder {
    const struct hl_session *session;
    struct hl_decode_plan *plans; /* one for each event */
    struct hl_chunk chunk;
    struct hl_chunk_walk walk;
    struct hl_moment_span now;
    struct hl_folder folder;
    uint64_t strays;    /* samples of no known event */
    uint64_t malformed; /* samples that are too short for their fields */

    /* A sample with counter values, whose members may not all fit in one batch. */
    struct hl_map counter_values;
    struct hl_sample group;
    struct hl_stack_record group_stack;
    struct hl_access group_access;
    size_t next_member;
};

/* False when memory runs out. Free it either way. */
bool hl_decoder_init(struct hl_decoder *decoder, const struct hl_session *session, unsigned needs,
                     bool may_fold);
void hl_decoder_free(struct hl_decoder *decoder);

bool hl_decoder_seek(struct hl_decoder *decoder, size_t chunk, struct hl_error *error);

/* Sets all that the record alone tells, and the moment. False when the chunk has no more. */
bool hl_decoder_next(struct hl_decoder *decoder, struct hl_decoded *batch);

/* After the last chunk: the samples that were folded. False when there are no more. */
bool hl_decoder_drain(struct hl_decoder *decoder, struct hl_decoded *batch);
