#include "record/heap/tracking.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "record/heap/launch/preload.h"
#include "record/heap/processes.h"

enum {
    TIDY_EVERY_NS = 250000000,
    FIRST_PATIENCE_NS = 2000000, /* programs allocate most as they start */
    SHORTEST_PATIENCE_NS = 100000,
    BLOCKS_AIMED_AT = HL_LOG_BLOCKS / 3,
};

struct hl_heap_tracking {
    struct hl_log_reader reader;
    struct hl_preload preload;
    struct hl_heap_store store;
    struct hl_tracked_processes processes;
    struct hl_task_events waiting; /* for the log to catch up with them */
    int64_t patience;
    uint64_t next_tidy_time;
    bool has_stalled;
    uint64_t awaited_time;  /* 0 unless samples come late */
    uint64_t applied_stamp; /* of the last entry of the log that was applied */
    uint64_t late_samples;
};

static void copy_name(char *name, const char *text)
{
    memset(name, 0, HL_TASK_NAME_SIZE);
    memcpy(name, text, HL_MIN(strlen(text), HL_TASK_NAME_SIZE - 1U));
}

struct hl_heap_tracking *hl_heap_tracking_start(const char *program, struct hl_error *error)
{
    struct hl_heap_tracking *tracking = calloc(1, sizeof(*tracking));
    if (!tracking) {
        hl_error_set_memory(error);
        return NULL;
    }
    tracking->preload.library = -1;
    tracking->patience = FIRST_PATIENCE_NS;
    hl_stamp_clock_start(&tracking->store.clock);
    hl_processes_start(&tracking->processes, &tracking->store, &tracking->reader);
    if (!hl_log_reader_open(&tracking->reader, tracking->store.clock.counts_cycles, error) ||
        !hl_preload_prepare(&tracking->preload, program, tracking->reader.descriptor, error)) {
        hl_heap_tracking_free(tracking);
        return NULL;
    }
    char name[HL_TASK_NAME_SIZE];
    copy_name(name, hl_base_name(program));
    hl_omissions_expect(&tracking->processes.omissions, name, tracking->preload.obstacle);
    return tracking;
}

char *const *hl_heap_tracking_environment(const struct hl_heap_tracking *tracking)
{
    return tracking->preload.environment;
}

static bool has_ended(const struct hl_heap_tracking *tracking)
{
    return tracking->store.failed || tracking->has_stalled;
}

static void wait_for_log(struct hl_heap_tracking *tracking, struct hl_task_event event)
{
    if (!has_ended(tracking) && !hl_array_push(&tracking->waiting, event))
        tracking->store.failed = true;
}

void hl_heap_tracking_sample(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                             uint64_t address)
{
    /* Another block may have taken the place of the one that it hit. */
    if (tracking->awaited_time != 0 && address != 0 &&
        hl_stamp_at(&tracking->store.clock, time) < tracking->applied_stamp) {
        tracking->late_samples++;
        return;
    }
    wait_for_log(tracking, (struct hl_task_event){HL_TASK_SAMPLED, pid, time, .address = address});
}

void hl_heap_tracking_await(struct hl_heap_tracking *tracking, uint64_t time)
{
    tracking->awaited_time = time;
}

void hl_heap_tracking_fork(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                           uint32_t parent)
{
    wait_for_log(tracking, (struct hl_task_event){HL_TASK_FORKED, pid, time, .parent = parent});
}

void hl_heap_tracking_exec(struct hl_heap_tracking *tracking, uint32_t pid, uint64_t time,
                           const char *name)
{
    struct hl_task_event exec = {HL_TASK_EXECUTED, pid, time};
    copy_name(exec.name, name);
    wait_for_log(tracking, exec);
}

int64_t hl_heap_tracking_patience(const struct hl_heap_tracking *tracking)
{
    return has_ended(tracking) ? HL_HEAP_LONGEST_PATIENCE_NS : tracking->patience;
}

/* A writer cannot wake the recorder, so the pace drops at once and recovers slowly. */
static void adjust_patience(struct hl_heap_tracking *tracking, size_t blocks_in_use)
{
    int64_t fitting = tracking->patience * BLOCKS_AIMED_AT / (int64_t)(blocks_in_use + 1);
    if (blocks_in_use == HL_LOG_BLOCKS)
        fitting = 0;
    fitting = HL_MIN(fitting, tracking->patience * 9 / 8);
    tracking->patience = HL_MIN(HL_MAX(fitting, SHORTEST_PATIENCE_NS), HL_HEAP_LONGEST_PATIENCE_NS);
}

static void apply_log(struct hl_heap_tracking *tracking, uint64_t until_time)
{
    uint64_t limit = hl_stamp_at(&tracking->store.clock, until_time);
    for (struct hl_log_batch batch;
         !tracking->store.failed && hl_log_reader_next(&tracking->reader, limit, &batch);) {
        hl_processes_apply_batch(&tracking->processes, &batch);
        if (batch.count > 0)
            tracking->applied_stamp = batch.entries[batch.count - 1].stamp;
    }
}

static int compare_times(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_task_event *)left)->time,
                      ((const struct hl_task_event *)right)->time);
}

/* Plays the log and the ring buffers together, in the order in which things happened. */
static void replay(struct hl_heap_tracking *tracking, uint64_t until_time)
{
    size_t blocks_in_use = hl_log_reader_refresh(&tracking->reader);
    adjust_patience(tracking, blocks_in_use);
    if (tracking->awaited_time != 0 && blocks_in_use < HL_LOG_BLOCKS / 2)
        until_time = HL_MIN(until_time, tracking->awaited_time);
    /* From a stall on, the log has gaps, and names could be wrong. */
    uint64_t stalled_at = tracking->reader.log->stalled_at;
    if (stalled_at != 0) {
        tracking->has_stalled = true;
        until_time = hl_time_at(&tracking->store.clock, stalled_at);
    }
    hl_array_sort(&tracking->waiting, compare_times);
    struct hl_task_event *waiting = tracking->waiting.items;
    size_t done = 0;
    for (; done < tracking->waiting.count && waiting[done].time <= until_time; done++) {
        apply_log(tracking, waiting[done].time);
        if (tracking->store.failed)
            return;
        hl_processes_apply_event(&tracking->processes, &waiting[done]);
    }
    tracking->waiting.count -= done;
    if (done > 0)
        memmove(waiting, waiting + done, tracking->waiting.count * sizeof(*waiting));
    apply_log(tracking, until_time);
    hl_log_reader_recycle(&tracking->reader);
}

void hl_heap_tracking_drain(struct hl_heap_tracking *tracking, struct hl_packer *out)
{
    if (has_ended(tracking))
        return;
    /* The ring buffers have been read since the last drain, so all before it is at hand. */
    uint64_t complete_until = tracking->store.clock.latest.time;
    hl_stamp_clock_read(&tracking->store.clock);
    tracking->store.writer.out = out;
    replay(tracking, complete_until);
    if (has_ended(tracking))
        tracking->reader.log->finished = true;
    if (has_ended(tracking) || complete_until >= tracking->next_tidy_time) {
        hl_processes_tidy(&tracking->processes, &tracking->waiting);
        tracking->next_tidy_time = complete_until + TIDY_EVERY_NS;
    }
    hl_heap_writer_flush(&tracking->store.writer);
}

void hl_heap_tracking_finish(struct hl_heap_tracking *tracking, struct hl_packer *out,
                             struct hl_warnings *notices)
{
    hl_stamp_clock_read(&tracking->store.clock);
    tracking->store.writer.out = out;
    tracking->awaited_time = 0;
    if (!has_ended(tracking))
        replay(tracking, tracking->store.clock.latest.time);
    tracking->reader.log->finished = true;
    hl_processes_finish(&tracking->processes);
    hl_heap_writer_flush(&tracking->store.writer);

    hl_omissions_tell(&tracking->processes.omissions, notices);
    if (tracking->late_samples > 0)
        hl_warn(notices,
                "%" PRIu64 " samples came too late to be matched with allocations, and may show "
                "heap objects as anonymous memory",
                tracking->late_samples);
    if (has_ended(tracking))
        hl_warn(notices, "later heap objects have no names: tracking stopped, as the recorder %s",
                tracking->has_stalled ? "was held up for too long" : "ran out of memory");
}

void hl_heap_tracking_free(struct hl_heap_tracking *tracking)
{
    if (!tracking)
        return;
    hl_processes_free(&tracking->processes);
    hl_array_free(&tracking->waiting);
    hl_preload_free(&tracking->preload);
    hl_log_reader_close(&tracking->reader);
    free(tracking);
}
