/* Follows the bits of a load through masks and shifts, to where they are used or written back. */
#pragma once

#include "symbols/typing/values.h"

enum { HL_MOST_WRITE_BACKS = 8 };

/* A store that puts some of the loaded bits where they came from. */
struct hl_write_back {
    uint32_t store;
    int origin;    /* of the store, in bits from the start of the load */
    uint64_t kept; /* the bits of the store that are unchanged */
};

struct hl_loaded_bits {
    uint64_t used; /* all that may be, but for those that are only written back */
    struct hl_write_back stores[HL_MOST_WRITE_BACKS];
    size_t store_count;
};

/* Of an instruction that reads at most 8 bytes. */
struct hl_loaded_bits hl_follow_loaded_bits(const struct hl_values *values, uint32_t load);

static inline uint64_t hl_bits_of_bytes(unsigned size)
{
    return size >= sizeof(uint64_t) ? UINT64_MAX : (UINT64_C(1) << 8 * size) - 1;
}
