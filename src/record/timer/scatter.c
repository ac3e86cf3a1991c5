#include "record/timer/scatter.h"

#include "base/compiler.h"

/* What stays within this distance is taken to be in the cache. */
#define NEARBY (UINT64_C(256) * 1024)

enum { REMEMBERED = 8 };

void hl_scatter_add(struct hl_scatter *scatter, uint64_t address)
{
    bool is_far = scatter->count > 0;
    for (uint64_t i = 0; i < HL_MIN(scatter->count, HL_RECENT_ADDRESSES); i++)
        is_far &= address - scatter->recent[i] + NEARBY > 2 * NEARBY;
    scatter->far = (uint8_t)(scatter->far << 1 | is_far);
    scatter->recent[scatter->count++ % HL_RECENT_ADDRESSES] = address;
}

/* A quarter is enough, since in an array of a few megabytes many addresses are near by chance. */
bool hl_is_scattered(const struct hl_scatter *scatter)
{
    uint64_t far = (uint64_t)__builtin_popcount(scatter->far);
    return far > 0 && 4 * far >= HL_MIN(scatter->count - 1, REMEMBERED);
}

bool hl_stays_cached(const struct hl_scatter *scatter)
{
    return scatter->count > 1 && !hl_is_scattered(scatter);
}
