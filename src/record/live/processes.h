/* The executable mappings of each process as they are now, and what is known of each thread. */
#pragma once

#include "base/names.h"
#include "record/live/files.h"

struct hl_code_mapping {
    uint64_t start, length, file_offset;
    struct hl_mapped_file mapped;
    const struct hl_live_file *file; /* see hl_live_file_of */
};

struct hl_live_thread {
    uint64_t base; /* of its thread-local storage; 0 until known */
    uint64_t times_wanted;
};

struct hl_live_processes {
    struct hl_map by_pid;
    struct hl_map threads;
    struct hl_names paths;
    struct hl_live_files files;
};

struct hl_live_processes hl_live_processes_make(void);

/* Takes records in time order, and uses MMAP2, COMM, FORK and EXIT. False when memory runs out. */
bool hl_live_processes_note(struct hl_live_processes *processes, const struct hl_record *record);

/* Results last until the next record. NULL when there is none, or memory runs out. */
struct hl_code_mapping *hl_live_mapping(struct hl_live_processes *processes, uint32_t pid,
                                        uint64_t address);
struct hl_live_thread *hl_live_thread(struct hl_live_processes *processes, uint32_t tid);

/* Never NULL. The file is looked for when it is first wanted. */
static inline const struct hl_live_file *
hl_live_file_of(struct hl_live_processes *processes, uint32_t pid, struct hl_code_mapping *mapping)
{
    if (!mapping->file)
        mapping->file = hl_live_files_find(&processes->files, pid, &mapping->mapped);
    return mapping->file;
}

static inline uint64_t hl_code_file_offset(const struct hl_code_mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->file_offset;
}

void hl_live_processes_free(struct hl_live_processes *processes);
