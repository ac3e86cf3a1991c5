#include "perfdata/records.h"

enum { KSYMBOL_UNREGISTER = 1 };

/* Text runs on to the record's trailer, whose size does not matter here. */
static bool parse_text(struct hl_cursor *cursor, const char **text)
{
    size_t available = cursor->left;
    size_t length;
    *text = hl_cursor_text(cursor, available, &length);
    return !cursor->overrun && length < available;
}

static void parse_build_id_bytes(struct hl_cursor *cursor, uint8_t bytes[HL_RECORDED_BUILD_ID_SIZE])
{
    const uint8_t *stored = hl_cursor_bytes(cursor, HL_RECORDED_BUILD_ID_SIZE);
    if (stored)
        memcpy(bytes, stored, HL_RECORDED_BUILD_ID_SIZE);
}

static void parse_file_identity(struct hl_cursor *cursor, uint16_t misc,
                                struct hl_mmap_record *mmap)
{
    if (misc & HL_MISC_MMAP_BUILD_ID) {
        uint8_t size = hl_cursor_u8(cursor);
        mmap->build_id_size = HL_MIN(size, HL_RECORDED_BUILD_ID_SIZE);
        hl_cursor_bytes(cursor, 3);
        parse_build_id_bytes(cursor, mmap->build_id);
    } else {
        mmap->major = hl_cursor_u32(cursor);
        mmap->minor = hl_cursor_u32(cursor);
        mmap->inode = hl_cursor_u64(cursor);
        mmap->inode_generation = hl_cursor_u64(cursor);
    }
}

bool hl_mmap_parse(const struct hl_record *record, struct hl_mmap_record *mmap)
{
    struct hl_cursor cursor = hl_record_body(record);
    *mmap = (struct hl_mmap_record){.mode = hl_cpu_mode_of(record->misc)};
    mmap->pid = hl_cursor_u32(&cursor);
    mmap->tid = hl_cursor_u32(&cursor);
    mmap->start = hl_cursor_u64(&cursor);
    mmap->length = hl_cursor_u64(&cursor);
    mmap->file_offset = hl_cursor_u64(&cursor);
    if (record->type == HL_RECORD_MMAP2) {
        parse_file_identity(&cursor, record->misc, mmap);
        mmap->protection = hl_cursor_u32(&cursor);
        mmap->flags = hl_cursor_u32(&cursor);
    } else {
        mmap->protection =
            HL_PROTECTION_READ | (record->misc & HL_MISC_MMAP_DATA ? 0 : HL_PROTECTION_EXECUTE);
    }
    return parse_text(&cursor, &mmap->path);
}

bool hl_comm_parse(const struct hl_record *record, struct hl_comm_record *comm)
{
    struct hl_cursor cursor = hl_record_body(record);
    comm->pid = hl_cursor_u32(&cursor);
    comm->tid = hl_cursor_u32(&cursor);
    comm->is_exec = record->misc & HL_MISC_COMM_EXEC;
    return parse_text(&cursor, &comm->name);
}

bool hl_task_parse(const struct hl_record *record, struct hl_task_record *task)
{
    struct hl_cursor cursor = hl_record_body(record);
    task->pid = hl_cursor_u32(&cursor);
    task->parent_pid = hl_cursor_u32(&cursor);
    task->tid = hl_cursor_u32(&cursor);
    task->parent_tid = hl_cursor_u32(&cursor);
    task->time = hl_cursor_u64(&cursor);
    task->is_synthesized = record->misc & HL_MISC_FORK_EXEC;
    return !cursor.overrun;
}

bool hl_lost_parse(const struct hl_record *record, struct hl_lost_record *lost)
{
    struct hl_cursor cursor = hl_record_body(record);
    lost->id = record->type == HL_RECORD_LOST ? hl_cursor_u64(&cursor) : 0;
    lost->count = hl_cursor_u64(&cursor);
    return !cursor.overrun;
}

bool hl_throttle_parse(const struct hl_record *record, struct hl_throttle_record *throttle)
{
    struct hl_cursor cursor = hl_record_body(record);
    throttle->time = hl_cursor_u64(&cursor);
    throttle->id = hl_cursor_u64(&cursor);
    throttle->stream_id = hl_cursor_u64(&cursor);
    return !cursor.overrun;
}

bool hl_ksymbol_parse(const struct hl_record *record, struct hl_ksymbol_record *ksymbol)
{
    struct hl_cursor cursor = hl_record_body(record);
    ksymbol->address = hl_cursor_u64(&cursor);
    ksymbol->length = hl_cursor_u32(&cursor);
    ksymbol->kind = hl_cursor_u16(&cursor);
    ksymbol->is_removal = hl_cursor_u16(&cursor) & KSYMBOL_UNREGISTER;
    return parse_text(&cursor, &ksymbol->name);
}

bool hl_cgroup_parse(const struct hl_record *record, struct hl_cgroup_record *cgroup)
{
    struct hl_cursor cursor = hl_record_body(record);
    cgroup->id = hl_cursor_u64(&cursor);
    return parse_text(&cursor, &cgroup->path);
}

bool hl_deferred_callchain_parse(const struct hl_record *record,
                                 struct hl_deferred_callchain_record *deferred)
{
    struct hl_cursor cursor = hl_record_body(record);
    deferred->cookie = hl_cursor_u64(&cursor);
    deferred->callchain = hl_cursor_words(&cursor, hl_cursor_u64(&cursor));
    return !cursor.overrun;
}

bool hl_aux_parse(const struct hl_record *record, struct hl_aux_record *aux)
{
    struct hl_cursor body = hl_record_body(record);
    aux->offset = hl_cursor_u64(&body);
    aux->size = hl_cursor_u64(&body);
    aux->flags = hl_cursor_u64(&body);
    return !body.overrun;
}

bool hl_aux_trace_parse(const struct hl_record *record, struct hl_aux_trace_record *trace)
{
    struct hl_cursor cursor = hl_record_body(record);
    trace->size = hl_cursor_u64(&cursor);
    trace->offset = hl_cursor_u64(&cursor);
    trace->reference = hl_cursor_u64(&cursor);
    trace->index = hl_cursor_u32(&cursor);
    trace->tid = hl_cursor_u32(&cursor);
    trace->cpu = hl_cursor_u32(&cursor);
    return !cursor.overrun;
}

bool hl_build_id_parse(const struct hl_record *record, struct hl_recorded_build_id *build_id)
{
    struct hl_cursor cursor = hl_record_body(record);
    *build_id = (struct hl_recorded_build_id){
        .mode = hl_cpu_mode_of(record->misc),
        .padded = !(record->misc & HL_MISC_BUILD_ID_SIZE),
    };
    build_id->machine_pid = hl_cursor_u32(&cursor);
    parse_build_id_bytes(&cursor, build_id->bytes);
    uint8_t size = hl_cursor_u8(&cursor);
    build_id->size =
        build_id->padded ? HL_RECORDED_BUILD_ID_SIZE : HL_MIN(size, HL_RECORDED_BUILD_ID_SIZE);
    hl_cursor_bytes(&cursor, 3);
    return parse_text(&cursor, &build_id->path);
}
