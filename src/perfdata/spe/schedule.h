/* Which thread ran on one CPU at each time, from the records of context switches. */
#pragma once

#include "base/array.h"
#include "sample/sample.h"

struct hl_turn {
    uint64_t time; /* from which on the thread ran */
    uint32_t pid, tid;
};

/* Zeroed is empty. */
struct hl_schedule {
    HL_ARRAY(struct hl_turn) turns;
    struct hl_turn first_out; /* who ran before the first turn; its time is 0 if that is unknown */
    uint64_t first_time;
    bool is_unsorted;
};

static inline bool hl_record_tells_turn(const struct hl_record *record)
{
    return record->type == HL_RECORD_SWITCH || record->type == HL_RECORD_SWITCH_CPU_WIDE ||
           record->type == HL_RECORD_ITRACE_START;
}

/* Takes such a record, with its trailer. False when memory runs out. */
bool hl_schedule_note(struct hl_schedule *schedule, const struct hl_record *record,
                      const struct hl_sample_id *id);

/* Call it before searching, if the records may have come backwards, as with `perf --overwrite`. */
void hl_schedule_sort(struct hl_schedule *schedule);

/*
 * The turn at that time, or NULL before the first. `*hint` is how many turns had begun at the last
 * time that was asked for, or 0; times mostly rise.
 */
const struct hl_turn *hl_schedule_search(const struct hl_schedule *schedule, uint64_t time,
                                         size_t *hint);

static inline const struct hl_turn *hl_schedule_at(const struct hl_schedule *schedule,
                                                   uint64_t time, size_t *hint)
{
    const struct hl_turn *turns = schedule->turns.items;
    if (*hint > 0 && turns[*hint - 1].time <= time &&
        (*hint == schedule->turns.count || time < turns[*hint].time))
        return &turns[*hint - 1];
    return hl_schedule_search(schedule, time, hint);
}

/* Drops the turns that had ended by then. Hints no longer hold. */
void hl_schedule_forget(struct hl_schedule *schedule, uint64_t time);

void hl_schedule_free(struct hl_schedule *schedule);
