/* hwlens_sampler_start, for the self-test, whose recordings may be sent to others. */
#pragma once

#include <hwlens/profile.h>

#include "browse/cpu.h"

/* See record/anonymous.h for `is_anonymous`. */
struct hwlens_sampler *hl_api_sampler_start(const struct hwlens_sampler_options *options,
                                            const struct hl_cpu_choice *cpu, bool is_anonymous,
                                            struct hwlens_error *error);
