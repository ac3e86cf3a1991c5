/*
 * Working sets that are in use at the same time share a cache. A set stays in it if there is room
 * for the set and for what the others bring in before each of its lines is used again.
 */
#pragma once

#include "analysis/footprint/working_set.h"

/*
 * Sets each `demand`. With `by_time`, slow accesses have more samples than their number deserves.
 * It reorders `samples`.
 */
void hl_compete(struct hl_working_set *sets, struct hl_sample_span samples,
                const struct hl_cache_sizes *caches, bool by_time);

/* The nearest level with room for these bytes, in each scope. */
enum hl_fit hl_level_for(const struct hl_cache_sizes *caches, const double bytes[HL_SCOPE_COUNT]);
