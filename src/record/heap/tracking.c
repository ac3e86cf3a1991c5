#include "record/heap/tracking.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "record/heap/preload.h"
#include "record/heap/program.h"

enum { TIDY_EVERY_NS = 250000000, MOST_UNTRACKED_NAMED = 5, NAME_SIZE = 16 };

/* Something from the ring buffers that waits for the log to catch up with it. */
struct happening {
    enum { SAMPLED, EXECUTED, GONE } kind;
    uint32_t pid;
    uint64_t time;
    union {
        uint64_t address;
        char name[NAME_SIZE];
    };
};

struct process {
    struct hl_tracked_program program;
    char name[NAME_SIZE]; /* since its last exec; empty if none was seen */
    bool is_tracked;
    bool was_sampled;
    bool is_alive;
};

struct hl_heap_tracking {
    struct hl_log_reader reader;
    struct hl_preload preload;
    struct hl_heap_store store;
    HL_ARRAY(struct happening) waiting;
    struct hl_map processes; /* by pid */
    struct process *recent;
    struct hl_names untracked;
    uint64_t next_tidy_time;
    bool failed;
};

struct hl_heap_tracking *hl_heap_tracking_start(struct hl_error *error)
{
    struct hl_heap_tracking *tracking = calloc(1, sizeof(*tracking));
    if (!tracking) {
        hl_error_set_memory(error);
        return NULL;
    }
    tracking->preload.library = -1;
    tracking->processes = hl_map_make(1, sizeof(struct process));
    hl_stamp_clock_start(&tracking->store.clock);
    if (hl_log_reader_open(&tracking->reader, tracking->store.clock.counts_cycles, error) &&
        hl_preload_prepare(&tracking->preload, tracking->reader.descriptor, error))
        return tracking;
    hl_heap_tracking_free(tracking);
    return NULL;
}

char *const *hl_heap_tracking_environment(const struct hl_heap_tracking *tracking)
{
    return tracking->preload.environment;
}

static void wait_for_log(struct hl_heap_tracking *tracking, struct happening happening)
{
    tracking->failed = tracking->failed || !hl_array_push(&tracking->waiting, happening);
}

void hl_heap_tracking_sample(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                             uint64_t address)
{
    wait_for_log(tracking, (struct happening){SAMPLED, pid, time, .address = address});
}

void hl_heap_tracking_exec(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                           const char *name, size_t name_length)
{
    struct happening exec = {EXECUTED, pid, time, .name = ""};
    memcpy(exec.name, name, HL_MIN(name_length, NAME_SIZE - 1U));
    wait_for_log(tracking, exec);
}

static struct process *process_at(const struct hl_heap_tracking *tracking, size_t index)
{
    return hl_map_value_at(&tracking->processes, index);
}

static struct process *add_process(struct hl_heap_tracking *tracking, uint64_t pid)
{
    if (tracking->recent && tracking->recent->program.pid == pid && tracking->recent->is_alive)
        return tracking->recent;
    tracking->recent = hl_map_insert(&tracking->processes, &pid, NULL);
    if (tracking->recent) {
        tracking->recent->program.pid = (uint32_t)pid;
        tracking->recent->is_alive = true;
    }
    return tracking->recent;
}

static void end_program(struct hl_heap_tracking *tracking, struct process *process)
{
    if (process->name[0] && process->was_sampled && !process->is_tracked)
        hl_names_add(&tracking->untracked, process->name, strlen(process->name));
    hl_program_end(&process->program, &tracking->store);
    process->name[0] = '\0';
    process->is_tracked = process->was_sampled = false;
}

static bool apply_entry(struct hl_heap_tracking *tracking, const struct hl_log_entry *entry)
{
    struct process *process = add_process(tracking, entry->pid);
    if (!process)
        return false;
    if (HL_LIKELY(entry->kind != HL_LOG_START && entry->kind != HL_LOG_FORK))
        return hl_program_apply(&process->program, entry, &tracking->store);

    /* The record of the exec may have been lost, or the pid used before. */
    hl_program_end(&process->program, &tracking->store);
    process->is_tracked = true;
    struct process *parent =
        entry->kind == HL_LOG_FORK ? hl_map_find(&tracking->processes, &entry->address) : NULL;
    return !parent || parent == process || hl_program_inherit(&process->program, &parent->program);
}

static bool apply_log(struct hl_heap_tracking *tracking, uint64_t until_time)
{
    uint64_t limit = hl_stamp_at(&tracking->store.clock, until_time);
    for (struct hl_log_entry entry; hl_log_reader_next(&tracking->reader, limit, &entry);) {
        if (!apply_entry(tracking, &entry))
            return false;
    }
    return true;
}

static bool apply_happening(struct hl_heap_tracking *tracking, const struct happening *happening)
{
    struct process *process = add_process(tracking, happening->pid);
    if (!process)
        return false;
    if (happening->kind == SAMPLED) {
        process->was_sampled = true;
        return happening->address == 0 || hl_program_hit(&process->program, happening->address,
                                                         happening->time, &tracking->store);
    }
    end_program(tracking, process);
    if (happening->kind == EXECUTED)
        memcpy(process->name, happening->name, NAME_SIZE);
    process->is_alive = happening->kind != GONE;
    return true;
}

static int compare_times(const void *left, const void *right)
{
    return HL_COMPARE(((const struct happening *)left)->time,
                      ((const struct happening *)right)->time);
}

/* Plays the log and the ring buffers together, in the order in which things happened. */
static bool replay(struct hl_heap_tracking *tracking, uint64_t until_time)
{
    hl_log_reader_refresh(&tracking->reader);
    hl_array_sort(&tracking->waiting, compare_times);
    struct happening *waiting = tracking->waiting.items;
    size_t done = 0;
    for (; done < tracking->waiting.count && waiting[done].time <= until_time; done++) {
        if (!apply_log(tracking, waiting[done].time) || !apply_happening(tracking, &waiting[done]))
            return false;
    }
    tracking->waiting.count -= done;
    if (done > 0)
        memmove(waiting, waiting + done, tracking->waiting.count * sizeof(*waiting));
    return apply_log(tracking, until_time);
}

static void tidy(struct hl_heap_tracking *tracking)
{
    hl_log_reader_reclaim(&tracking->reader);
    for (size_t index = 0; index < tracking->processes.count; index++) {
        struct process *process = process_at(tracking, index);
        if (!process->is_alive)
            continue;
        hl_program_flush(&process->program, &tracking->store);
        /* Signal 0 only asks whether the process exists. */
        pid_t pid = (pid_t)process->program.pid;
        if (pid > 0 && kill(pid, 0) != 0 && errno == ESRCH)
            wait_for_log(tracking, (struct happening){GONE, (uint32_t)pid, hl_log_nanoseconds()});
    }
    tracking->next_tidy_time = tracking->store.clock.latest.time + TIDY_EVERY_NS;
}

void hl_heap_tracking_drain(struct hl_heap_tracking *tracking, struct hl_packer *out)
{
    /* The ring buffers have been read since the last drain, so all before it is at hand. */
    uint64_t complete_until = tracking->store.clock.latest.time;
    hl_stamp_clock_read(&tracking->store.clock);
    tracking->store.writer.out = out;
    tracking->failed = tracking->failed || !replay(tracking, complete_until);
    if (tracking->failed)
        tracking->reader.log->finished = true;
    else if (complete_until >= tracking->next_tidy_time)
        tidy(tracking);
    hl_heap_writer_flush(&tracking->store.writer);
}

static void tell_what_is_missing(const struct hl_heap_tracking *tracking,
                                 struct hl_warnings *notices)
{
    size_t untracked = tracking->untracked.list.count;
    for (uint32_t index = 0; index < HL_MIN(untracked, MOST_UNTRACKED_NAMED); index++)
        hl_warn(notices,
                "heap objects of %s have no names: the allocation tracker cannot be loaded into a "
                "static or setuid program, or one started without LD_PRELOAD",
                hl_names_text(&tracking->untracked, index));
    if (untracked > MOST_UNTRACKED_NAMED)
        hl_warn(notices, "nor were the allocations of %zu more programs tracked",
                untracked - MOST_UNTRACKED_NAMED);

    const struct hl_log *log = tracking->reader.log;
    if (tracking->failed)
        hl_warn(notices,
                "heap tracking stopped early, for lack of memory or at the limit of %d allocation "
                "sites in a process; later heap objects have no names",
                HL_SMALL_MOST_SITES);
    else if (log->abandoned)
        hl_warn(notices,
                "process %" PRIu32 " stopped reporting allocations, as the recorder was held up or "
                "over %d threads were alive; its later heap objects may be misnamed",
                (uint32_t)log->abandoned, HL_LOG_BLOCKS);
    if (log->missed > 0)
        hl_warn(notices, "%" PRIu64 " allocations in signal handlers were not tracked",
                (uint64_t)log->missed);
}

void hl_heap_tracking_finish(struct hl_heap_tracking *tracking, struct hl_packer *out,
                             struct hl_warnings *notices)
{
    hl_stamp_clock_read(&tracking->store.clock);
    tracking->store.writer.out = out;
    tracking->failed = tracking->failed || !replay(tracking, tracking->store.clock.latest.time);
    for (size_t index = 0; index < tracking->processes.count; index++)
        end_program(tracking, process_at(tracking, index));
    hl_heap_writer_flush(&tracking->store.writer);
    tell_what_is_missing(tracking, notices);
    tracking->reader.log->finished = true;
}

void hl_heap_tracking_free(struct hl_heap_tracking *tracking)
{
    if (!tracking)
        return;
    for (size_t index = 0; index < tracking->processes.count; index++)
        hl_program_free(&process_at(tracking, index)->program);
    hl_map_free(&tracking->processes);
    hl_array_free(&tracking->waiting);
    hl_names_free(&tracking->untracked);
    hl_preload_free(&tracking->preload);
    hl_log_reader_close(&tracking->reader);
    free(tracking);
}
