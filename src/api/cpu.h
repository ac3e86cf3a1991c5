/* The inside of the public handle. */
#pragma once

#include "browse/cpu.h"
#include <hwlens/hwlens.h>

struct hwlens_cpu {
    struct hl_cpu parts;
    struct hl_warnings warnings; /* of the catalog */
    struct hl_event_list events; /* kept, so that encoding allocates nothing */
};
