#include "record/window/context.h"

#include "process/heap_records.h"

enum { SPARE_BYTES = 1 << 20 };

/* The heap records of a process trail its exit by less than this. */
#define LINGER_NS UINT64_C(1000000000)

struct thread {
    uint32_t pid;
    uint64_t exit_time; /* 0 while it runs */
};

static uint16_t extension_kind(const struct hl_record *record)
{
    struct hl_extension extension;
    return hl_extension_parse(record, &extension) ? extension.kind : 0;
}

static bool is_task_change(const struct hl_record *record)
{
    if (record->type == HL_RECORD_MMAP || record->type == HL_RECORD_MMAP2)
        return hl_cpu_mode_of(record->misc) != HL_MODE_KERNEL;
    return record->type == HL_RECORD_COMM || record->type == HL_RECORD_FORK ||
           record->type == HL_RECORD_EXIT;
}

bool hl_is_passing_record(const struct hl_record *record)
{
    if (record->type == HL_RECORD_EVENT_TYPE)
        return extension_kind(record) == HL_EXTENSION_HEAP;
    return !is_task_change(record) && record->type != HL_RECORD_MMAP &&
           record->type != HL_RECORD_MMAP2 && record->type != HL_RECORD_KSYMBOL;
}

static void set_thread(struct hl_window_context *context, uint64_t tid, struct thread thread)
{
    if (context->threads.key_words == 0)
        context->threads = hl_map_make(1, sizeof(thread));
    struct thread *known = hl_map_insert(&context->threads, &tid, NULL);
    context->records.bytes.failed |= !known;
    if (known)
        *known = thread;
}

void hl_window_context_add(struct hl_window_context *context, const struct hl_record *record,
                           uint64_t now)
{
    struct hl_task_record task;
    struct hl_comm_record comm;
    struct hl_error error;
    if ((record->type == HL_RECORD_FORK || record->type == HL_RECORD_EXIT) &&
        hl_task_parse(record, &task))
        set_thread(context, task.tid,
                   (struct thread){task.pid, record->type == HL_RECORD_EXIT ? now : 0});
    if (record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm))
        set_thread(context, comm.tid, (struct thread){comm.pid});
    if (!hl_is_passing_record(record))
        hl_put_bytes(&context->records, record->bytes, record->size);
    else if (!hl_heap_read_sites(&context->heap, record, &error))
        context->records.bytes.failed = true;
}

static size_t size_of(const struct hl_window_context *context)
{
    return context->records.bytes.size + context->heap.sites.count * sizeof(struct hl_site);
}

bool hl_window_context_is_bloated(const struct hl_window_context *context)
{
    return size_of(context) > 2 * context->first_size + SPARE_BYTES;
}

/* `processes` is NULL for all. */
static void write_sites(const struct hl_heap *heap, const struct hl_map *processes,
                        struct hl_packer *out)
{
    struct hl_heap_writer writer = {out};
    for (size_t at = 0; at < heap->sites.count; at++) {
        if (!processes || hl_map_find(processes, &(uint64_t){heap->sites.items[at].pid}))
            hl_heap_write_site(&writer, hl_heap_site_id(heap, at), &heap->sites.items[at]);
    }
    hl_heap_writer_flush(&writer);
}

static bool is_still_needed(const struct hl_record *record, const struct hl_map *processes)
{
    struct hl_extension extension;
    if (hl_extension_parse(record, &extension) && extension.kind == HL_EXTENSION_JIT_MAP)
        return hl_map_find(processes, &(uint64_t){hl_cursor_u32(&extension.payload)}) != NULL;
    return !is_task_change(record);
}

/* `processes` is NULL to take all. */
static void add_records(struct hl_window_context *context, const struct hl_buffer *records,
                        const struct hl_map *processes)
{
    struct hl_record record;
    context->records.bytes.failed |= records->failed;
    for (size_t at = 0; at < records->size && hl_record_at((const uint8_t *)records->data + at,
                                                           records->size - at, false, &record);
         at += record.size) {
        if (!processes || is_still_needed(&record, processes))
            hl_window_context_add(context, &record, 0);
    }
}

void hl_window_context_renew(struct hl_window_context *fresh, const struct hl_window_context *old,
                             struct hl_survey survey, uint64_t now)
{
    struct hl_map processes = hl_map_make(1, 0);
    struct hl_packer found = {0};
    survey.out = &found;
    for (size_t at = 0; at < old->threads.count; at++) {
        const struct thread *thread = hl_map_value_at(&old->threads, at);
        if (thread->exit_time == 0)
            hl_survey_thread(&survey, (pid_t)*hl_map_key_at(&old->threads, at));
        if (thread->exit_time == 0 || now - thread->exit_time < LINGER_NS)
            found.bytes.failed |= !hl_map_insert(&processes, &(uint64_t){thread->pid}, NULL);
    }
    write_sites(&old->heap, &processes, &found);
    add_records(fresh, &old->records.bytes, &processes);
    add_records(fresh, &found.bytes, NULL);
    fresh->first_size = size_of(fresh);
    hl_survey_free(&survey);
    hl_buffer_free(&found.bytes);
    hl_map_free(&processes);
}

void hl_window_context_write(const struct hl_window_context *context, struct hl_packer *out)
{
    out->bytes.failed |= context->records.bytes.failed;
    hl_put_bytes(out, context->records.bytes.data, context->records.bytes.size);
    write_sites(&context->heap, NULL, out);
}

void hl_window_context_free(struct hl_window_context *context)
{
    hl_buffer_free(&context->records.bytes);
    hl_heap_free(&context->heap);
    hl_map_free(&context->threads);
    *context = (struct hl_window_context){0};
}
