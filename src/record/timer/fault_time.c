#include "record/timer/fault_time.h"

#include "base/array.h"
#include "base/map.h"

enum { SLOW_FAULT_NS = 20000 };

static struct hl_faulting_thread *thread_of(struct hl_fault_time *faults, uint32_t tid)
{
    struct hl_faulting_thread *thread = &faults->threads[hl_hash_slot(tid, HL_FAULT_SLOT_BITS)];
    if (thread->tid != tid)
        *thread = (struct hl_faulting_thread){.tid = tid};
    return thread;
}

void hl_fault_started(struct hl_fault_time *faults, const struct hl_sample *sample)
{
    struct hl_faulting_thread *thread = thread_of(faults, sample->tid);
    thread->start_time = sample->time;
    thread->start_address = sample->addr;
}

static void add_duration(struct hl_fault_durations *table, uint64_t key, uint64_t duration)
{
    struct hl_fault_durations *durations = &table[hl_hash_slot(key, HL_FAULT_SLOT_BITS)];
    if (durations->key != key)
        *durations = (struct hl_fault_durations){.key = key};
    durations->latest[durations->count++ % HL_FAULT_DURATIONS] = duration;
}

static int compare_durations(const void *left, const void *right)
{
    return HL_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* The lower median, since a thread can lose its CPU in a fault. 0 when none was measured. */
static uint64_t usual_duration(const struct hl_fault_durations *table, uint64_t key)
{
    struct hl_fault_durations durations = table[hl_hash_slot(key, HL_FAULT_SLOT_BITS)];
    size_t count = (size_t)HL_MIN(durations.count, HL_FAULT_DURATIONS);
    if (durations.key != key || count == 0)
        return 0;
    hl_sort(durations.latest, count, sizeof(durations.latest[0]), compare_durations);
    return durations.latest[(count - 1) / 2];
}

/* Clearing a huge page takes a hundred times as long as a small one. */
static uint64_t process_key(const struct hl_sample *sample)
{
    return hl_hash_mix(sample->pid, sample->data_page_size << 32);
}

static uint64_t instruction_key(const struct hl_sample *sample)
{
    return hl_hash_mix(process_key(sample), sample->ip);
}

static uint64_t duration_of(const struct hl_fault_time *faults, const struct hl_sample *sample)
{
    uint64_t duration = usual_duration(faults->by_instruction, instruction_key(sample));
    return duration > 0 ? duration : usual_duration(faults->by_process, process_key(sample));
}

static uint64_t take_ticks(uint64_t *uncharged, uint64_t tick)
{
    uint64_t ticks = *uncharged / tick;
    *uncharged %= tick;
    return ticks;
}

uint64_t hl_fault_ended(struct hl_fault_time *faults, const struct hl_sample *sample, uint64_t tick)
{
    struct hl_faulting_thread *thread = thread_of(faults, sample->tid);
    if (thread->start_address == sample->addr && thread->start_time > thread->end_time &&
        thread->start_time <= sample->time) {
        uint64_t measured = sample->time - thread->start_time;
        add_duration(faults->by_process, process_key(sample), measured);
        add_duration(faults->by_instruction, instruction_key(sample), measured);
    }

    uint64_t duration = duration_of(faults, sample);
    /* Faults cannot have taken more time than has passed. */
    uint64_t passed =
        thread->end_time && thread->end_time < sample->time ? sample->time - thread->end_time : 0;
    thread->end_time = sample->time;
    bool awaits_callers = thread->has_had_callers && duration < SLOW_FAULT_NS;
    *(awaits_callers ? &faults->awaiting_callers : &faults->uncharged) +=
        HL_MIN(HL_FAULT_END_PERIOD * duration, passed);
    return take_ticks(&faults->uncharged, tick);
}

uint64_t hl_fault_ended_with_callers(struct hl_fault_time *faults, const struct hl_sample *sample,
                                     uint64_t tick)
{
    thread_of(faults, sample->tid)->has_had_callers = true;
    return duration_of(faults, sample) < SLOW_FAULT_NS ? take_ticks(&faults->awaiting_callers, tick)
                                                       : 0;
}
