/* The words of the global offset table that the loader points at the file's own variables. */
#pragma once

#include "base/array.h"
#include "symbols/elf/data_sections.h"

struct hl_got_entry {
    uint64_t address;
    uint64_t target; /* an address, or an offset in the file's thread-local block */
    bool is_thread_local;
};

struct hl_got_entries HL_ARRAY_OF(struct hl_got_entry);

/* By rising address. False when memory runs out. */
bool hl_got_entries_read(struct hl_got_entries *entries, const struct hl_elf *elf,
                         const struct hl_got *got);
