/*
 * Records that follow each other and are expected to be samples of one size that need only their
 * plan. With the size known, the next one's place does not wait for this one's header.
 */
#pragma once

#include "analysis/decode/plan.h"

struct hl_sample_run {
    const struct hl_recorded_events *events;
    const struct hl_decode_plan *plans;
    const uint8_t *bytes;
    size_t size; /* of each */
    size_t most; /* HL_BATCH_SIZE at most */
};

/* NULL where the run ends early. */
static HL_ALWAYS_INLINE const struct hl_decode_plan *
hl_run_sample(const struct hl_sample_run *run, const uint8_t *bytes, struct hl_record *record)
{
    hl_record_at(bytes, HL_RECORD_MAX_SIZE, false, record);
    if (HL_UNLIKELY(record->size != run->size || record->type != HL_RECORD_SAMPLE))
        return NULL;
    uint32_t event = hl_event_of_sample(run->events, record);
    if (HL_UNLIKELY(event == HL_NO_EVENT || run->size < run->plans[event].flat_size))
        return NULL;
    return &run->plans[event];
}
