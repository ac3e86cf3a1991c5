/* The memory that processes share, so that a line can be watched in each of them. */
#pragma once

#include "base/map.h"
#include "perfdata/records.h"

struct hl_shared_memory {
    struct hl_map by_pid;
};

struct hl_shared_memory hl_shared_memory_make(void);

/* Takes records in time order, and uses MMAP2, COMM, FORK and EXIT. False when memory runs out. */
bool hl_shared_memory_note(struct hl_shared_memory *memory, const struct hl_record *record);

/* Where `other_pid` has the byte that `pid` has at `address`; 0 if it has not. */
uint64_t hl_shared_address(const struct hl_shared_memory *memory, uint32_t pid, uint64_t address,
                           uint32_t other_pid);

void hl_shared_memory_free(struct hl_shared_memory *memory);
