/* The one instance of the state behind libpfm4's interface, from pfm_initialize on. */
#pragma once

#include "pfm/state.h"

/* NULL unless it is initialized. */
struct hl_pfm_library *hl_pfm_library(void);

/* NULL unless there is such a PMU and it is listed. */
const struct hl_pfm_pmu *hl_pfm_listed_pmu(const struct hl_pfm_library *library, unsigned number);

/*
 * Checks a caller's struct as libpfm4 does: `size` may be 0 for the smallest, and what lies beyond
 * the part that is `known` must be zero.
 */
bool hl_pfm_size_is_valid(const void *caller, size_t size, size_t smallest, size_t known);
