/* Counts as the kernel gives them, before they are scaled. */
#pragma once

#include <stdint.h>

#include "base/array.h"

/* What the kernel has counted for one event at one site. Each member only grows. */
struct hl_raw_count {
    uint64_t count;
    uint64_t enabled; /* in nanoseconds */
    uint64_t running;
};

struct hl_raw_counts HL_ARRAY_OF(struct hl_raw_count);
