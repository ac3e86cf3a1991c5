#include "record/heap/processes.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "record/heap/namespaces.h"

enum { PER_LEAF = 256 };

/* A child that has not shown up by then was never made, or is out of reach. */
#define BIRTH_PATIENCE_NS UINT64_C(5000000000)

struct task {
    uint32_t pid;
    uint32_t parent;
    struct hl_tracked_program *program;
    char name[HL_TASK_NAME_SIZE];
    unsigned reason; /* why it is not tracked, if that turns out so; 0 for nothing to say */
    bool has_executed;
    bool was_tracked;
    bool was_sampled;
    bool is_alive;
};

void hl_processes_start(struct hl_tracked_processes *processes, struct hl_heap_store *store,
                        struct hl_log_reader *reader)
{
    *processes =
        (struct hl_tracked_processes){store, reader, hl_pid_namespace_of((uint32_t)getpid()),
                                      hl_map_make(1, sizeof(struct task))};
}

static struct task *find_task(const struct hl_tracked_processes *processes, uint64_t pid)
{
    return hl_map_find(&processes->by_pid, &pid);
}

static struct task *add_task(struct hl_tracked_processes *processes, uint32_t pid)
{
    struct task *task = hl_map_insert(&processes->by_pid, &(uint64_t){pid}, NULL);
    processes->store->failed |= !task;
    if (task) {
        task->pid = pid;
        task->is_alive = true;
    }
    return task;
}

static struct hl_tracked_program *find_program(const struct hl_tracked_processes *processes,
                                               uint32_t number)
{
    struct hl_tracked_program *const *leaf =
        (struct hl_tracked_program *const *)hl_tree_find(&processes->by_number, number / PER_LEAF);
    return leaf ? leaf[number % PER_LEAF] : NULL;
}

static bool set_program(struct hl_tracked_processes *processes, uint32_t number,
                        struct hl_tracked_program *program)
{
    struct hl_tracked_program **leaf = (struct hl_tracked_program **)hl_tree_own(
        &processes->by_number, number / PER_LEAF, PER_LEAF * sizeof(void *));
    if (leaf)
        leaf[number % PER_LEAF] = program;
    return leaf != NULL;
}

static struct hl_tracked_program *add_program(struct hl_tracked_processes *processes,
                                              uint32_t number, struct hl_tracked_program *parent)
{
    if (number == 0 || find_program(processes, number))
        return NULL;
    struct hl_tracked_program *program = hl_program_new(processes->store, number, parent);
    if (program && hl_array_push(&processes->without_pid, number) &&
        set_program(processes, number, program))
        return program;
    hl_program_free(program);
    processes->store->failed = true;
    return NULL;
}

static void remove_program(struct hl_tracked_processes *processes,
                           struct hl_tracked_program *program)
{
    set_program(processes, program->sites.process, NULL);
    hl_program_free(program);
}

static void end_program(struct hl_tracked_processes *processes, struct task *task)
{
    struct hl_tracked_program *program = task->program;
    if (!program)
        return;
    hl_program_finish(program);
    processes->omissions.unlogged += program->unlogged;
    if (program->was_sampled && program->defines_malloc && !program->has_blocks)
        hl_omissions_add(&processes->omissions, task->name, HL_OMITTED_OWN_ALLOCATOR);
    if (program->sites.stacks->is_full)
        hl_omissions_add(&processes->omissions, task->name, HL_OMITTED_TOO_MANY_STACKS);
    remove_program(processes, program);
    task->program = NULL;
}

static void end_task(struct hl_tracked_processes *processes, struct task *task)
{
    if (!task->program && task->was_sampled && task->reason)
        hl_omissions_add(&processes->omissions, task->name,
                         task->reason == HL_OMITTED_BYPASS && processes->has_nested
                             ? HL_OMITTED_NOT_FOUND
                             : task->reason);
    end_program(processes, task);
    task->was_sampled = false;
    task->reason = 0;
}

static bool could_be(const struct task *task, const struct hl_tracked_program *program,
                     const struct hl_log_entry *entry)
{
    return task && task->is_alive && !task->program &&
           task->has_executed == (entry->kind == HL_LOG_START) &&
           (program->parent_pid == 0 || task->parent == program->parent_pid);
}

/*
 * Among the processes that have just appeared, the one that the entry describes. If /proc cannot
 * tell, as when it has ended already, it is the only one that is not ruled out.
 */
static struct task *find_nested(struct hl_tracked_processes *processes,
                                const struct hl_tracked_program *program,
                                const struct hl_log_entry *entry)
{
    size_t count = processes->arrival_count;
    struct task *possible = NULL;
    bool is_ambiguous = false;
    for (size_t back = 1; back <= HL_MIN(count, HL_RECENT_ARRIVALS); back++) {
        struct task *task =
            find_task(processes, processes->arrivals[(count - back) % HL_RECENT_ARRIVALS]);
        if (!could_be(task, program, entry))
            continue;
        uint32_t inner = entry->address != 0 ? hl_inner_pid(task->pid) : 0;
        if (inner == 0) {
            is_ambiguous |= possible && possible != task;
            possible = task;
        } else if (inner == entry->address) {
            uint64_t namespace = hl_pid_namespace_of(task->pid);
            if (namespace == entry->size || namespace == 0 || entry->size == 0)
                return task;
        }
    }
    return is_ambiguous ? NULL : possible;
}

/* The entry gives the process's own idea of its pid, and the namespace of that. */
static void give_pid(struct hl_tracked_processes *processes, struct hl_tracked_program *program,
                     const struct hl_log_entry *entry)
{
    program->is_nested = entry->size != processes->own_namespace || entry->address == 0;
    processes->has_nested |= program->is_nested;
    struct task *task = program->is_nested ? find_nested(processes, program, entry)
                                           : add_task(processes, (uint32_t)entry->address);
    if (!task)
        return;
    /* The record of the exec may have been lost, or the pid used before. */
    end_program(processes, task);
    task->program = program;
    task->was_tracked = true;
    task->reason = 0;
    program->sites.pid = task->pid;
}

static void stop_program(struct hl_tracked_processes *processes, struct hl_tracked_program *program,
                         uint64_t obstacle)
{
    struct task *task = program->sites.pid ? find_task(processes, program->sites.pid) : NULL;
    if (!task)
        return;
    end_program(processes, task);
    task->was_sampled = false;
    task->reason = obstacle < HL_OBSTACLE_COUNT ? (unsigned)obstacle : 0;
}

static void apply_process_entry(struct hl_tracked_processes *processes, uint32_t number,
                                const struct hl_log_entry *entry)
{
    struct hl_tracked_program *program = find_program(processes, number);
    if (entry->kind == HL_LOG_LEFT_OUT) {
        const uint64_t name[] = {entry->size, entry->detail};
        hl_omissions_expect(&processes->omissions, (const char *)name, entry->address);
    } else if (entry->kind == HL_LOG_START) {
        if ((program = add_program(processes, number, NULL))) {
            program->defines_malloc = entry->detail;
            give_pid(processes, program, entry);
        }
    } else if (program && entry->kind == HL_LOG_FORK) {
        add_program(processes, (uint32_t)entry->address, program);
    } else if (program && entry->kind == HL_LOG_BORN && program->sites.pid == 0) {
        give_pid(processes, program, entry);
    } else if (program && entry->kind == HL_LOG_STOP) {
        stop_program(processes, program, entry->address);
    }
}

void hl_processes_apply_batch(struct hl_tracked_processes *processes,
                              const struct hl_log_batch *batch)
{
    for (size_t at = 0, end; at < batch->count; at = end + 1) {
        for (end = at; end < batch->count && batch->entries[end].kind < HL_LOG_START;)
            end++;
        processes->store->now = batch->entries[at].stamp;
        struct hl_tracked_program *program = find_program(processes, batch->process);
        if (program)
            hl_program_apply(program, batch->entries + at, end - at);
        if (end < batch->count)
            apply_process_entry(processes, batch->process, &batch->entries[end]);
    }
}

void hl_processes_apply_event(struct hl_tracked_processes *processes,
                              const struct hl_task_event *event)
{
    struct task *task = add_task(processes, event->pid);
    if (!task)
        return;
    processes->store->now = hl_stamp_at(&processes->store->clock, event->time);
    if (event->kind == HL_TASK_SAMPLED) {
        task->was_sampled = true;
        if (task->program)
            task->program->was_sampled = true;
        if (task->program && event->address != 0)
            hl_program_hit(task->program, event->address, event->time);
        return;
    }
    if (task->program)
        hl_log_reader_unlock(processes->reader, task->program->sites.process);
    end_task(processes, task);
    if (event->kind == HL_TASK_GONE) {
        *task = (struct task){event->pid};
        return;
    }
    processes->arrivals[processes->arrival_count++ % HL_RECENT_ARRIVALS] = event->pid;
    if (event->kind == HL_TASK_FORKED) {
        const struct task *parent = find_task(processes, event->parent);
        struct task child = parent ? *parent : (struct task){0};
        *task = (struct task){event->pid, event->parent, .was_tracked = child.was_tracked,
                              .is_alive = true};
        memcpy(task->name, child.name, sizeof(task->name));
        return;
    }
    /* The command itself has no earlier name, and was not started by an untracked program. */
    bool came_from_tracked = task->was_tracked || !task->name[0];
    memcpy(task->name, event->name, sizeof(task->name));
    task->reason = hl_omissions_reason(&processes->omissions, task->name,
                                       came_from_tracked ? HL_OMITTED_BYPASS : HL_OMITTED_PARENT);
    task->was_tracked = false;
    task->has_executed = true;
}

static void drop_unborn(struct hl_tracked_processes *processes, uint64_t made_before)
{
    size_t kept = 0;
    for (size_t at = 0; at < processes->without_pid.count; at++) {
        uint32_t number = processes->without_pid.items[at];
        struct hl_tracked_program *program = find_program(processes, number);
        if (!program || program->sites.pid != 0)
            continue;
        if (program->birth <= made_before)
            remove_program(processes, program);
        else
            processes->without_pid.items[kept++] = number;
    }
    processes->without_pid.count = kept;
}

void hl_processes_tidy(struct hl_tracked_processes *processes, struct hl_task_events *events)
{
    struct hl_stamp_clock *clock = &processes->store->clock;
    size_t first_added = events->count;
    for (size_t index = 0; index < processes->by_pid.count; index++) {
        struct task *task = hl_map_value_at(&processes->by_pid, index);
        if (task->program)
            hl_program_flush(task->program);
        /* Signal 0 only asks whether the process exists. */
        if (task->is_alive && (pid_t)task->pid > 0 && kill((pid_t)task->pid, 0) != 0 &&
            errno == ESRCH)
            processes->store->failed |=
                !hl_array_push(events, (struct hl_task_event){HL_TASK_GONE, task->pid});
    }
    hl_stamp_clock_read(clock);
    for (size_t at = first_added; at < events->count; at++)
        events->items[at].time = clock->latest.time;
    if (clock->latest.time - clock->first.time > BIRTH_PATIENCE_NS)
        drop_unborn(processes, hl_stamp_at(clock, clock->latest.time - BIRTH_PATIENCE_NS));
}

void hl_processes_finish(struct hl_tracked_processes *processes)
{
    for (size_t index = 0; index < processes->by_pid.count; index++)
        end_task(processes, hl_map_value_at(&processes->by_pid, index));
}

void hl_processes_free(struct hl_tracked_processes *processes)
{
    drop_unborn(processes, UINT64_MAX);
    for (size_t index = 0; index < processes->by_pid.count; index++)
        hl_program_free(((struct task *)hl_map_value_at(&processes->by_pid, index))->program);
    hl_map_free(&processes->by_pid);
    hl_tree_free(&processes->by_number);
    hl_array_free(&processes->without_pid);
    hl_omissions_free(&processes->omissions);
}
