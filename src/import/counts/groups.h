/* perf does not save which events ran as a group, but their order and coverage show it. */
#pragma once

#include "metric/reading.h"
#include <stddef.h>

/*
 * Numbers the groups, if some event comes twice. `keys` are equal for equal events. False when
 * memory runs out.
 */
bool hl_infer_groups(struct hl_counter *counters, const struct hl_reading *readings,
                     const uint64_t *keys, size_t count);

/* The length of the list of events, when `keys` is that list several times over; else `count`. */
size_t hl_repeated_length(const uint64_t *keys, size_t count);
