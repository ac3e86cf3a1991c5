/* Events that watch a place rather than count in a PMU: breakpoints and tracepoints. */
#pragma once

#include "event/request.h"

/* mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS]. Leaves the modifiers to the caller. */
bool hl_add_breakpoint(struct hl_request *request, struct hl_span head,
                       const struct hl_terms *terms, struct hl_span *modifiers);

/* Adds each tracepoint that the two patterns match. */
bool hl_add_tracepoints(struct hl_request *request, struct hl_span system, struct hl_span name,
                        const struct hl_terms *terms);
