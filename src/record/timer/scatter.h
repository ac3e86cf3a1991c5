/* Tells an access whose address keeps moving far, and so may miss, from one that stays cached. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HL_RECENT_ADDRESSES = 4 };

/* Zeroed has seen nothing. */
struct hl_scatter {
    uint64_t recent[HL_RECENT_ADDRESSES];
    uint64_t count;
    uint8_t far; /* a bit for each of the last eight addresses: it was far from those before it */
};

void hl_scatter_add(struct hl_scatter *scatter, uint64_t address);

/* Neither holds after a single address. */
bool hl_is_scattered(const struct hl_scatter *scatter);
bool hl_stays_cached(const struct hl_scatter *scatter);
