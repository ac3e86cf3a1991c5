/* hwlens_counter_open, for the self-test, which observes what it opens. */
#pragma once

#include <hwlens/hwlens.h>

#include "browse/cpu.h"

struct hwlens_counter *hl_api_counter_open(const struct hwlens_counter_options *options,
                                           const struct hl_cpu_choice *cpu,
                                           struct hwlens_error *error);
