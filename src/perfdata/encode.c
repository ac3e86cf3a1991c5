#include "perfdata/encode.h"

enum { WORD = sizeof(uint64_t) };

static bool end_kernel_record(struct hl_packer *out, size_t start,
                              const struct hl_record_origin *origin)
{
    hl_sample_id_encode(out, origin->layout, &origin->id);
    return hl_record_end(out, start);
}

static void put_file_identity(struct hl_packer *out, const struct hl_mmap_record *mmap)
{
    if (mmap->build_id_size > 0) {
        hl_put_u8(out, mmap->build_id_size);
        hl_put_zeros(out, 3);
        hl_put_bytes(out, mmap->build_id, sizeof(mmap->build_id));
    } else {
        hl_put_u32(out, mmap->major);
        hl_put_u32(out, mmap->minor);
        hl_put_u64(out, mmap->inode);
        hl_put_u64(out, mmap->inode_generation);
    }
}

bool hl_mmap_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_mmap_record *mmap, const struct hl_record_origin *origin)
{
    uint16_t misc = (uint16_t)mmap->mode;
    if (!(mmap->protection & HL_PROTECTION_EXECUTE))
        misc |= HL_MISC_MMAP_DATA;
    if (type == HL_RECORD_MMAP2 && mmap->build_id_size > 0)
        misc |= HL_MISC_MMAP_BUILD_ID;

    size_t start = hl_record_begin(out, type, misc);
    hl_put_u32(out, mmap->pid);
    hl_put_u32(out, mmap->tid);
    hl_put_u64(out, mmap->start);
    hl_put_u64(out, mmap->length);
    hl_put_u64(out, mmap->file_offset);
    if (type == HL_RECORD_MMAP2) {
        put_file_identity(out, mmap);
        hl_put_u32(out, mmap->protection);
        hl_put_u32(out, mmap->flags);
    }
    hl_put_text(out, mmap->path, WORD);
    return end_kernel_record(out, start, origin);
}

bool hl_comm_encode(struct hl_packer *out, const struct hl_comm_record *comm,
                    const struct hl_record_origin *origin)
{
    size_t start = hl_record_begin(out, HL_RECORD_COMM, comm->is_exec ? HL_MISC_COMM_EXEC : 0);
    hl_put_u32(out, comm->pid);
    hl_put_u32(out, comm->tid);
    hl_put_text(out, comm->name, WORD);
    return end_kernel_record(out, start, origin);
}

bool hl_task_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_task_record *task, const struct hl_record_origin *origin)
{
    size_t start = hl_record_begin(out, type, task->is_synthesized ? HL_MISC_FORK_EXEC : 0);
    hl_put_u32(out, task->pid);
    hl_put_u32(out, task->parent_pid);
    hl_put_u32(out, task->tid);
    hl_put_u32(out, task->parent_tid);
    hl_put_u64(out, task->time);
    return end_kernel_record(out, start, origin);
}

bool hl_lost_encode(struct hl_packer *out, enum hl_record_type type,
                    const struct hl_lost_record *lost, const struct hl_record_origin *origin)
{
    size_t start = hl_record_begin(out, type, 0);
    if (type == HL_RECORD_LOST)
        hl_put_u64(out, lost->id);
    hl_put_u64(out, lost->count);
    return end_kernel_record(out, start, origin);
}

bool hl_ksymbol_encode(struct hl_packer *out, const struct hl_ksymbol_record *ksymbol,
                       const struct hl_record_origin *origin)
{
    size_t start = hl_record_begin(out, HL_RECORD_KSYMBOL, 0);
    hl_put_u64(out, ksymbol->address);
    hl_put_u32(out, ksymbol->length);
    hl_put_u16(out, ksymbol->kind);
    hl_put_u16(out, ksymbol->is_removal);
    hl_put_text(out, ksymbol->name, WORD);
    return end_kernel_record(out, start, origin);
}

bool hl_deferred_callchain_encode(struct hl_packer *out,
                                  const struct hl_deferred_callchain_record *deferred,
                                  const struct hl_record_origin *origin)
{
    size_t start = hl_record_begin(out, HL_RECORD_CALLCHAIN_DEFERRED, HL_MODE_USER);
    hl_put_u64(out, deferred->cookie);
    hl_put_u64(out, deferred->callchain.count);
    hl_put_words(out, &deferred->callchain);
    return end_kernel_record(out, start, origin);
}

bool hl_build_id_encode(struct hl_packer *out, const struct hl_recorded_build_id *build_id)
{
    uint16_t misc = (uint16_t)(build_id->mode | (build_id->padded ? 0 : HL_MISC_BUILD_ID_SIZE));
    size_t start = hl_record_begin(out, HL_RECORD_BUILD_ID, misc);
    hl_put_u32(out, build_id->machine_pid);
    hl_put_bytes(out, build_id->bytes, sizeof(build_id->bytes));
    hl_put_u8(out, build_id->padded ? 0 : build_id->size);
    hl_put_zeros(out, 3);
    hl_put_text(out, build_id->path, 1);
    return hl_record_end(out, start);
}
