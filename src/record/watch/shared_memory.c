#include "record/watch/shared_memory.h"

#include "base/array.h"

/* Of one process. Unmapping is not recorded, so the oldest make room. */
enum { MOST_MAPPINGS = 256 };

struct mapping {
    uint64_t start, length, file_offset, inode;
    uint32_t major, minor;
};

struct mappings HL_ARRAY_OF(struct mapping);

struct hl_shared_memory hl_shared_memory_make(void)
{
    return (struct hl_shared_memory){hl_map_make(1, sizeof(struct mappings))};
}

static struct mappings *mappings_of(const struct hl_shared_memory *memory, uint64_t pid)
{
    return hl_map_find(&memory->by_pid, &pid);
}

static bool add(struct hl_shared_memory *memory, uint64_t pid, struct mapping mapping)
{
    struct mappings *all = hl_map_insert(&memory->by_pid, &pid, NULL);
    if (all && all->count == MOST_MAPPINGS)
        memmove(all->items, all->items + 1, --all->count * sizeof(mapping));
    return all && hl_array_push(all, mapping);
}

static bool note_mapping(struct hl_shared_memory *memory, const struct hl_mmap_record *mmap)
{
    struct mappings *all = mappings_of(memory, mmap->pid);
    if (all) {
        size_t kept = 0;
        for (size_t at = 0; at < all->count; at++) {
            const struct mapping *old = &all->items[at];
            if (old->start + old->length <= mmap->start || mmap->start + mmap->length <= old->start)
                all->items[kept++] = *old;
        }
        all->count = kept;
    }
    return !(mmap->flags & HL_MAPPING_SHARED) || mmap->inode == 0 ||
           add(memory, mmap->pid,
               (struct mapping){mmap->start, mmap->length, mmap->file_offset, mmap->inode,
                                mmap->major, mmap->minor});
}

static void forget(struct hl_shared_memory *memory, uint32_t pid)
{
    struct mappings *all = mappings_of(memory, pid);
    if (all)
        hl_array_free(all);
}

static bool inherit(struct hl_shared_memory *memory, uint32_t pid, uint32_t parent_pid)
{
    forget(memory, pid);
    /* A copy, since adding a process moves the map's values. */
    const struct mappings *found = mappings_of(memory, parent_pid);
    const struct mappings parent = found ? *found : (struct mappings){0};
    for (size_t at = 0; at < parent.count; at++) {
        if (!add(memory, pid, parent.items[at]))
            return false;
    }
    return true;
}

bool hl_shared_memory_note(struct hl_shared_memory *memory, const struct hl_record *record)
{
    struct hl_mmap_record mmap;
    struct hl_comm_record comm;
    struct hl_task_record task;
    if (record->type == HL_RECORD_MMAP2 && hl_mmap_parse(record, &mmap))
        return note_mapping(memory, &mmap);
    if (record->type == HL_RECORD_FORK && hl_task_parse(record, &task) && !task.is_synthesized &&
        task.pid != task.parent_pid)
        return inherit(memory, task.pid, task.parent_pid);
    if (record->type == HL_RECORD_EXIT && hl_task_parse(record, &task) && task.tid == task.pid)
        forget(memory, task.pid);
    if (record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm) && comm.is_exec)
        forget(memory, comm.pid);
    return true;
}

/* By the latest mapping, since earlier ones may have been unmapped. */
static uint64_t address_of(const struct mappings *all, const struct mapping *file, uint64_t offset)
{
    for (size_t at = all->count; at-- > 0;) {
        const struct mapping *mapping = &all->items[at];
        if (mapping->inode == file->inode && mapping->major == file->major &&
            mapping->minor == file->minor && offset - mapping->file_offset < mapping->length)
            return mapping->start + (offset - mapping->file_offset);
    }
    return 0;
}

uint64_t hl_shared_address(const struct hl_shared_memory *memory, uint32_t pid, uint64_t address,
                           uint32_t other_pid)
{
    if (pid == other_pid)
        return address;
    const struct mappings *own = mappings_of(memory, pid), *others = mappings_of(memory, other_pid);
    for (size_t at = 0; own && others && at < own->count; at++) {
        const struct mapping *mapping = &own->items[at];
        if (address - mapping->start < mapping->length)
            return address_of(others, mapping, address - mapping->start + mapping->file_offset);
    }
    return 0;
}

void hl_shared_memory_free(struct hl_shared_memory *memory)
{
    for (size_t at = 0; at < memory->by_pid.count; at++)
        hl_array_free((struct mappings *)hl_map_value_at(&memory->by_pid, at));
    hl_map_free(&memory->by_pid);
}
