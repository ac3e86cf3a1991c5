/*
 * Reads from .eh_frame how to get from a call to the call that led to it. Only the plain rules of
 * compiled code are understood: a frame that needs more, such as a signal's, ends the walk.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The frame's end (its CFA) is a register plus `frame_size`. The other offsets count from there. */
struct hl_frame_rule {
    bool uses_frame_pointer;
    int64_t frame_size;
    int64_t return_offset;
    int64_t frame_pointer_offset; /* 0 if the function has left that register alone */
};

bool hl_frame_rule_at(const uint8_t *frame_index, uintptr_t address, struct hl_frame_rule *rule);
