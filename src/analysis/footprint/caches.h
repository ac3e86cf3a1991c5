/* The recorded machine's data caches. */
#pragma once

#include "analysis/footprint/sample.h"
#include "analysis/session/session.h"

/* As one CPU has them, since the cores of a hybrid machine differ. */
struct hl_cache_sizes hl_cache_sizes_of(const struct hl_session *session, uint32_t cpu);

/* Equal for the CPUs that share their cache of a level. */
uint32_t hl_cache_number(const struct hl_features *features, unsigned level, uint32_t cpu);
