/* Opening a plan's groups at each site, and getting round what the kernel refuses. */
#pragma once

#include "count/counters.h"

/*
 * Opens the groups of one pass, or all for HL_EVERY_PASS, stopped. It fails when the target is
 * gone, when descriptors run out, and when the kernel lets this process count nothing.
 * They can be closed and opened again on a target with as many scopes.
 */
bool hl_counters_open(struct hl_counters *counters, const struct hl_target *target, uint32_t pass,
                      struct hl_error *error);
