/* Shared by malloc and operator new, one of which usually calls the other. */
#pragma once

#include "heaptrace/callers.h"

struct hl_allocation_in_progress {
    struct hl_call outer_call; /* of operator new; the first allocation inside it takes this over */
    const void *last_block;
};

extern _Thread_local struct hl_allocation_in_progress hl_allocation;
