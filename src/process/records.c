#include "process/records.h"

#include "base/text.h"
#include "machine/memory_marker.h"

/* MAP_HUGETLB, on every architecture that samples memory accesses. */
#define MAPPING_HUGE_PAGES 0x40000

bool hl_records_are_timed(const struct hl_recorded_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct hl_perf_attr *attr = &events->items[i].attr;
        if (!hl_attr_is_dummy(attr) && !(attr->sample_type & HL_SAMPLE_TIME && attr->sample_id_all))
            return false;
    }
    return true;
}

bool hl_mmap_is_anonymous(const struct hl_mmap_record *mmap)
{
    if (mmap->flags & MAPPING_HUGE_PAGES)
        return true;
    if (!(mmap->protection & HL_PROTECTION_EXECUTE) || mmap->build_id_size > 0)
        return false;
    /* Programs and libraries are never mapped shared. */
    return hl_starts_with(mmap->path, "/memfd:") ||
           (mmap->flags & HL_MAPPING_SHARED &&
            (hl_ends_with(mmap->path, " (deleted)") || hl_starts_with(mmap->path, "/dev/shm/")));
}

static enum hl_change_outcome read_mapping(const struct hl_record *record, struct hl_change *change)
{
    struct hl_mmap_record mmap;
    if (!hl_mmap_parse(record, &mmap))
        return HL_CHANGE_MALFORMED;
    if (mmap.mode == HL_MODE_GUEST_KERNEL || mmap.mode == HL_MODE_GUEST_USER)
        return HL_NO_CHANGE;
    *change = (struct hl_change){
        .kind = mmap.mode == HL_MODE_KERNEL ? HL_CHANGE_KERNEL_MAP : HL_CHANGE_MAP,
        .pid = mmap.pid,
        .tid = mmap.tid,
        .text = mmap.path,
        .start = mmap.start,
        .length = mmap.length,
        .offset = mmap.file_offset,
        .device = (uint64_t)mmap.major << 32 | mmap.minor,
        .inode = mmap.inode,
        .build_id_size = mmap.build_id_size,
        .executable = mmap.protection & HL_PROTECTION_EXECUTE,
        .writable = mmap.protection & HL_PROTECTION_WRITE,
        .shared = mmap.flags & HL_MAPPING_SHARED,
        .anonymous = hl_mmap_is_anonymous(&mmap),
    };
    if (change->kind == HL_CHANGE_MAP && hl_starts_with(mmap.path, "/memfd:" HL_MEMORY_MARKER)) {
        struct hl_span name;
        change->kind = HL_CHANGE_MEMORY_NAME;
        if (!hl_memory_marker_parse(mmap.path, &change->start, &change->length, &name))
            return HL_CHANGE_TOO_NEW;
    }
    memcpy(change->build_id, mmap.build_id, sizeof(change->build_id));
    return HL_CHANGE_READ;
}

static enum hl_change_outcome read_name(const struct hl_record *record, struct hl_change *change)
{
    struct hl_comm_record comm;
    if (!hl_comm_parse(record, &comm))
        return HL_CHANGE_MALFORMED;
    *change = (struct hl_change){.kind = HL_CHANGE_NAME,
                                 .pid = comm.pid,
                                 .tid = comm.tid,
                                 .text = comm.name,
                                 .is_exec = comm.is_exec};
    return HL_CHANGE_READ;
}

static enum hl_change_outcome read_fork(const struct hl_record *record, struct hl_change *change)
{
    struct hl_task_record task;
    if (!hl_task_parse(record, &task))
        return HL_CHANGE_MALFORMED;
    *change = (struct hl_change){
        .kind = HL_CHANGE_FORK,
        .pid = task.pid,
        .tid = task.tid,
        .parent_pid = task.parent_pid,
        .parent_tid = task.parent_tid,
        .already_running = task.is_synthesized,
    };
    return HL_CHANGE_READ;
}

static enum hl_change_outcome read_kernel_code(const struct hl_record *record,
                                               struct hl_change *change)
{
    struct hl_ksymbol_record symbol;
    if (!hl_ksymbol_parse(record, &symbol))
        return HL_CHANGE_MALFORMED;
    *change = (struct hl_change){
        .kind = symbol.is_removal ? HL_CHANGE_KERNEL_CODE_GONE : HL_CHANGE_KERNEL_CODE,
        .text = symbol.name,
        .start = symbol.address,
        .length = symbol.length,
        .executable = true,
    };
    return HL_CHANGE_READ;
}

enum hl_change_outcome hl_change_of_record(const struct hl_record *record, struct hl_change *change)
{
    switch (record->type) {
    case HL_RECORD_MMAP:
    case HL_RECORD_MMAP2:
        return read_mapping(record, change);
    case HL_RECORD_COMM:
        return read_name(record, change);
    case HL_RECORD_FORK:
        return read_fork(record, change);
    case HL_RECORD_KSYMBOL:
        return read_kernel_code(record, change);
    default:
        return HL_NO_CHANGE;
    }
}
