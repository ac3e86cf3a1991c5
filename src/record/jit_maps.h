/* Copies the JIT map of each process that runs anonymous code into the recording, as it grows. */
#pragma once

#include "base/packer.h"
#include "base/warnings.h"
#include "sample/record.h"

/* Zeroed is empty. */
struct hl_jit_maps {
    struct hl_map followed_by_pid; /* to whether it is in `followed` */
    HL_ARRAY(struct hl_followed_map) followed;
    uint64_t start; /* of the recording, in seconds since 1970 */
    uint64_t last_poll;
    struct hl_buffer text;
    struct hl_warnings notices;
};

/* Takes records in time order. Without memory a map is just not copied. */
void hl_jit_maps_note(struct hl_jit_maps *maps, const struct hl_record *record);

/* Adds what is new to `out`, if the last time was long enough ago. `now` is in nanoseconds. */
void hl_jit_maps_poll(struct hl_jit_maps *maps, uint64_t now, struct hl_packer *out);

void hl_jit_maps_finish(struct hl_jit_maps *maps, struct hl_packer *out,
                        struct hl_warnings *notices);

void hl_jit_maps_free(struct hl_jit_maps *maps);
