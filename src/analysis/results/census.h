/* Counts the samples of each event, in parallel, without resolving any. */
#pragma once

#include "perfdata/recording.h"

struct hl_census {
    uint64_t *samples; /* by event */
    uint64_t without_event, malformed;
    uint64_t first_time, last_time;
};

const struct hl_census *hl_take_census(const struct hl_recording *recording, unsigned workers,
                                       struct hl_arena *arena, struct hl_error *error);
