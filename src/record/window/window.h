/* The last seconds of a recorder's records, in memory that does not grow with time. */
#pragma once

#include "record/recorder.h"
#include "record/window/context.h"

enum { HL_WINDOW_MOST_BYTES = 64 << 20 };

/* Set the first two members and zero the rest. Times are those of the samples' clock. */
struct hl_window {
    const struct hl_recorder *recorder;
    uint64_t length;

    HL_ARRAY(struct hl_window_slice) slices; /* of passing records, the oldest first */
    size_t bytes;
    uint64_t whole_since; /* no later sample has been dropped */
    struct hl_window_context context;
    struct hl_window_context next_context; /* takes over once all samples are later than it */
    uint64_t next_context_time;            /* 0 while there is none */
};

void hl_window_add(struct hl_window *window, const struct hl_buffer *records, uint64_t now);

/* What a copy of the window holds. */
struct hl_window_extent {
    uint64_t first_time, last_time; /* of its samples */
    uint64_t samples;
};

/* Appends the samples of the seconds before `end`, with all that reading them needs. */
struct hl_window_extent hl_window_copy(const struct hl_window *window, uint64_t end,
                                       struct hl_packer *out);

void hl_window_free(struct hl_window *window);
