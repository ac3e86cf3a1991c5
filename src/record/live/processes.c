#include "record/live/processes.h"

#include "perfdata/records.h"
#include "process/mapping.h"
#include "process/moved_text.h"

struct process {
    HL_ARRAY(struct hl_code_mapping) mappings; /* the latest, which hides the others, last */
    size_t other_threads;
};

struct hl_live_processes hl_live_processes_make(void)
{
    return (struct hl_live_processes){
        .by_pid = hl_map_make(1, sizeof(struct process)),
        .threads = hl_map_make(1, sizeof(struct hl_live_thread)),
        .files = hl_live_files_make(),
    };
}

static struct process *find_process(struct hl_live_processes *processes, uint64_t pid)
{
    return hl_map_find(&processes->by_pid, &pid);
}

static struct process *add_process(struct hl_live_processes *processes, uint64_t pid)
{
    return hl_map_insert(&processes->by_pid, &pid, NULL);
}

static void forget_process(struct process *process)
{
    if (process) {
        hl_array_free(&process->mappings);
        process->other_threads = 0;
    }
}

static void forget_thread(struct hl_live_processes *processes, uint64_t tid)
{
    struct hl_live_thread *thread = hl_map_find(&processes->threads, &tid);
    if (thread)
        *thread = (struct hl_live_thread){0};
}

/* Compilers that run at run time map the same place again and again. */
static void drop_hidden(struct process *process, uint64_t start, uint64_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < process->mappings.count; i++) {
        const struct hl_code_mapping *old = &process->mappings.items[i];
        if (old->start < start || old->start + old->length > start + length)
            process->mappings.items[kept++] = *old;
    }
    process->mappings.count = kept;
}

static bool has_file(const struct hl_code_mapping *mapping)
{
    return hl_user_backing_kind(mapping->mapped.path, true, mapping->mapped.is_anonymous) ==
           HL_BACKING_FILE;
}

static bool is_moved_text(const struct process *process, const struct hl_code_mapping *mapping)
{
    for (size_t i = 0; i < process->mappings.count; i++) {
        const struct hl_code_mapping *old = &process->mappings.items[i];
        if (hl_is_moved_text((struct hl_text_range){mapping->start, mapping->length},
                             (struct hl_text_range){old->start, old->length}, old->file_offset,
                             i == 0) &&
            has_file(old))
            return !has_file(mapping);
    }
    return false;
}

static bool note_mapping(struct hl_live_processes *processes, const struct hl_mmap_record *mmap)
{
    if (!(mmap->protection & HL_PROTECTION_EXECUTE))
        return true;
    uint32_t path = hl_names_add(&processes->paths, mmap->path, strlen(mmap->path));
    struct process *process = add_process(processes, mmap->pid);
    if (!process || path == HL_NO_NAME)
        return false;

    struct hl_code_mapping mapping = {
        .start = mmap->start,
        .length = mmap->length,
        .file_offset = mmap->file_offset,
        .mapped = hl_mapped_file_of(mmap),
    };
    mapping.mapped.path = hl_names_text(&processes->paths, path);
    if (is_moved_text(process, &mapping))
        return true;
    drop_hidden(process, mmap->start, mmap->length);
    return hl_array_push(&process->mappings, mapping);
}

static bool note_fork(struct hl_live_processes *processes, const struct hl_task_record *task)
{
    forget_thread(processes, task->tid);
    struct process *child = add_process(processes, task->pid);
    if (!child)
        return false;
    if (task->tid != task->pid) {
        child->other_threads++;
        return true;
    }
    if (task->is_synthesized)
        return true;

    forget_process(child);
    const struct process *parent = find_process(processes, task->parent_pid);
    for (size_t i = 0; parent && i < parent->mappings.count; i++) {
        if (!hl_array_push(&child->mappings, parent->mappings.items[i]))
            return false;
    }
    return true;
}

/* A process whose first thread ends early keeps its mappings until its number is used again. */
static void note_exit(struct hl_live_processes *processes, const struct hl_task_record *task)
{
    struct process *process = find_process(processes, task->pid);
    if (process && process->other_threads == 0 && task->tid == task->pid)
        forget_process(process);
    else if (process && process->other_threads > 0 && task->tid != task->pid)
        process->other_threads--;
}

bool hl_live_processes_note(struct hl_live_processes *processes, const struct hl_record *record)
{
    struct hl_mmap_record mmap;
    struct hl_comm_record comm;
    struct hl_task_record task;
    if (record->type == HL_RECORD_MMAP2 && hl_mmap_parse(record, &mmap))
        return note_mapping(processes, &mmap);
    if (record->type == HL_RECORD_FORK && hl_task_parse(record, &task))
        return note_fork(processes, &task);
    if (record->type == HL_RECORD_EXIT && hl_task_parse(record, &task))
        note_exit(processes, &task);
    if (record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm) && comm.is_exec) {
        forget_process(find_process(processes, comm.pid));
        forget_thread(processes, comm.tid);
    }
    return true;
}

struct hl_code_mapping *hl_live_mapping(struct hl_live_processes *processes, uint32_t pid,
                                        uint64_t address)
{
    struct process *process = find_process(processes, pid);
    for (size_t i = process ? process->mappings.count : 0; i > 0; i--) {
        struct hl_code_mapping *mapping = &process->mappings.items[i - 1];
        if (address - mapping->start < mapping->length)
            return mapping;
    }
    return NULL;
}

struct hl_live_thread *hl_live_thread(struct hl_live_processes *processes, uint32_t tid)
{
    return hl_map_insert(&processes->threads, &(uint64_t){tid}, NULL);
}

void hl_live_processes_free(struct hl_live_processes *processes)
{
    for (size_t i = 0; i < processes->by_pid.count; i++)
        forget_process(hl_map_value_at(&processes->by_pid, i));
    hl_map_free(&processes->by_pid);
    hl_map_free(&processes->threads);
    hl_names_free(&processes->paths);
    hl_live_files_free(&processes->files);
}
