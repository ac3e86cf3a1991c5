/* Decides which counter each event of a metric reads. */
#pragma once

#include "metric/sources.h"

/*
 * Chooses a source for each event of one metric, or HL_NO_SOURCE. The first `needed` decide on the
 * group. `pmu` is the metric's, or NULL. False when memory runs out.
 */
bool hl_sources_choose(const struct hl_sources *sources, const char *const *events, size_t count,
                       size_t needed, const char *pmu, uint32_t *chosen, bool *names_pmu);
