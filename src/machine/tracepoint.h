/* The kernel's tracepoints, which tracefs numbers. */
#pragma once

#include "base/text.h"
#include "machine/machine.h"

struct hl_tracepoint {
    const char *name; /* "sched:sched_switch" */
    uint64_t id;      /* the config of a PERF_TYPE_TRACEPOINT event */
};

struct hl_tracepoints HL_ARRAY_OF(struct hl_tracepoint);

/*
 * Appends the tracepoints that match; either part may hold * and ?. Names live in `arena`.
 * No match is HL_ERROR_NOT_FOUND. A tracefs that is unmounted or closed to this user is
 * HL_ERROR_UNSUPPORTED, with the remedy.
 */
bool hl_machine_find_tracepoints(struct hl_machine *machine, struct hl_span system,
                                 struct hl_span name, struct hl_tracepoints *found,
                                 struct hl_arena *arena, struct hl_error *error);
