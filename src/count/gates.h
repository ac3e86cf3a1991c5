/*
 * Switching single events on and off. The kernel's groups stay whole and run while any event is on;
 * hl_counters_read leaves out what an event has counted while it was off.
 */
#pragma once

#include "base/text.h"
#include "count/counters.h"

/* Fails with HL_ERROR_NOT_FOUND when no event has that name. */
bool hl_switch_event(struct hl_counters *counters, struct hl_span name, bool on,
                     struct hl_error *error);

/* Starts or stops the counters, whatever single events were switched to. */
bool hl_switch_all_events(struct hl_counters *counters, bool on, struct hl_error *error);
