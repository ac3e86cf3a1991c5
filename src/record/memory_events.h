/* The events with which each vendor's hardware samples loads and stores, as sysfs offers them. */
#pragma once

#include "record/request.h"

struct hl_memory_event {
    const char *text; /* for the encoder */
    bool is_optional;
};
struct hl_memory_events HL_ARRAY_OF(struct hl_memory_event);

/* The texts live in `arena`. Without any, the error says why. */
bool hl_find_memory_events(const struct hl_sampling_request *request,
                           struct hl_memory_events *events, struct hl_arena *arena,
                           struct hl_warnings *notices, struct hl_error *error);
