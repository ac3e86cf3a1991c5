#include "perfdata/spe/schedule.h"

/*
 * Only a record for a whole CPU names the thread that comes next. One for a task is made in that
 * task, whether it comes or goes.
 */
bool hl_schedule_note(struct hl_schedule *schedule, const struct hl_record *record,
                      const struct hl_sample_id *id)
{
    bool is_out = record->type != HL_RECORD_ITRACE_START && record->misc & HL_MISC_SWITCH_OUT;
    struct hl_turn own = {id->time, id->pid, id->tid}, turn = own;
    struct hl_cursor body = hl_record_body(record);
    if (record->type == HL_RECORD_ITRACE_START ||
        (record->type == HL_RECORD_SWITCH_CPU_WIDE && is_out)) {
        turn.pid = hl_cursor_u32(&body);
        turn.tid = hl_cursor_u32(&body);
    }
    /* A thread that has been reaped switches out as -1. */
    if (body.overrun || turn.time == HL_NO_TIME || turn.tid == HL_NO_TASK)
        return true;

    size_t count = schedule->turns.count;
    if (count == 0 || turn.time < schedule->first_time) {
        schedule->first_time = turn.time;
        schedule->first_out = is_out ? own : (struct hl_turn){0};
    }
    const struct hl_turn *last = count > 0 ? &schedule->turns.items[count - 1] : NULL;
    schedule->is_unsorted |= last && turn.time < last->time;
    if (last && last->tid == turn.tid && last->pid == turn.pid && !schedule->is_unsorted)
        return true;
    return hl_array_push(&schedule->turns, turn);
}

static int compare_turns(const void *left, const void *right)
{
    const struct hl_turn *one = left, *other = right;
    return one->time != other->time ? HL_COMPARE(one->time, other->time)
                                    : HL_COMPARE(one->tid, other->tid);
}

void hl_schedule_sort(struct hl_schedule *schedule)
{
    if (schedule->is_unsorted)
        hl_array_sort(&schedule->turns, compare_turns);
    schedule->is_unsorted = false;
}

const struct hl_turn *hl_schedule_search(const struct hl_schedule *schedule, uint64_t time,
                                         size_t *hint)
{
    const struct hl_turn *turns = schedule->turns.items;
    *hint = hl_partition_point(at, schedule->turns.count, turns[at].time <= time);
    return *hint > 0 ? &turns[*hint - 1] : NULL;
}

void hl_schedule_forget(struct hl_schedule *schedule, uint64_t time)
{
    size_t begun;
    const struct hl_turn *current = hl_schedule_search(schedule, time, &begun);
    if (!current)
        return;
    schedule->turns.count -= begun - 1;
    memmove(schedule->turns.items, current, schedule->turns.count * sizeof(*current));
}

void hl_schedule_free(struct hl_schedule *schedule)
{
    hl_array_free(&schedule->turns);
}
