/* The words of the global offset table that the loader points at the file's own variables. */
#pragma once

#include "base/array.h"
#include "symbols/elf/data_sections.h"

enum hl_got_kind {
    HL_GOT_ADDRESS,
    HL_GOT_THREAD_DISTANCE, /* from the thread pointer */
    HL_GOT_THREAD_INDEX,    /* the two words that __tls_get_addr takes */
};

struct hl_got_entry {
    uint64_t address;
    uint64_t target; /* an address, or an offset in the file's thread-local block */
    enum hl_got_kind kind;
};

struct hl_got_entries HL_ARRAY_OF(struct hl_got_entry);

/* By rising address. False when memory runs out. */
bool hl_got_entries_read(struct hl_got_entries *entries, const struct hl_elf *elf,
                         const struct hl_got *got);
