/* The executable mappings of each process as they are now, and what is known of each thread. */
#pragma once

#include "base/names.h"
#include "record/timer/binaries.h"
#include "sample/record.h"

struct hl_code_mapping {
    uint64_t start, length, file_offset;
    struct hl_mapped_file file;
    bool was_looked_for;
    struct hl_binary *binary;
};

struct hl_timer_thread {
    uint64_t base; /* of its thread-local storage; 0 until known */
    uint64_t times_wanted;
};

struct hl_timer_processes {
    struct hl_map by_pid;
    struct hl_map threads;
    struct hl_names paths;
};

struct hl_timer_processes hl_timer_processes_make(void);

/* False when memory runs out. */
bool hl_timer_processes_note(struct hl_timer_processes *processes, const struct hl_record *record);

/* Results last until the next record. NULL when there is none, or memory runs out. */
struct hl_code_mapping *hl_timer_mapping(struct hl_timer_processes *processes, uint32_t pid,
                                         uint64_t address);
struct hl_timer_thread *hl_timer_thread(struct hl_timer_processes *processes, uint32_t tid);

void hl_timer_processes_free(struct hl_timer_processes *processes);
