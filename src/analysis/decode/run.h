/*
 * Records that follow each other and are expected to be samples of one size and one shape, which
 * need only its plan. Then neither the next one's place nor its fields wait for this one's header.
 */
#pragma once

#include "analysis/decode/plan.h"

struct hl_sample_run {
    const struct hl_recorded_events *events;
    const struct hl_decode_plan *plans;
    const struct hl_decode_plan *plan; /* of the first */
    const uint8_t *bytes;
    size_t size; /* of each */
    size_t most; /* HL_BATCH_SIZE at most */
};

/* HL_NO_EVENT where the run ends early. */
static HL_ALWAYS_INLINE uint32_t hl_run_event(const struct hl_sample_run *run, const uint8_t *bytes,
                                              struct hl_record *record)
{
    hl_record_at(bytes, HL_RECORD_MAX_SIZE, false, record);
    if (HL_UNLIKELY(record->size != run->size || record->type != HL_RECORD_SAMPLE))
        return HL_NO_EVENT;
    if (run->plan->id_offset == 0)
        return 0;
    uint32_t event =
        hl_events_find_id(run->events, hl_load_u64(bytes + run->plan->id_offset, false));
    if (HL_UNLIKELY(event == HL_NO_EVENT || run->plans[event].shape != run->plan->shape))
        return HL_NO_EVENT;
    return event;
}
