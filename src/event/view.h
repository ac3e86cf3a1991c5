/* The PMUs of one CPU model: the machine's where it has them, and the catalog's for the rest. */
#pragma once

#include "base/names.h"
#include "event/target.h"

struct hl_targets {
    const struct hl_event_target **items;
    size_t count;
};

/* Zero it, then set the first two members. It must not move afterwards. */
struct hl_view {
    struct hl_model model;
    struct hl_machine *machine; /* NULL when no machine has this CPU */

    struct hl_targets cores;
    bool mixed_cores; /* each core PMU has a model of its own, as on Arm's big.LITTLE */
    struct hl_names patterns;
    HL_ARRAY(struct hl_targets) matches; /* for each of the patterns */
    struct hl_arena arena;
};

/* These fail only when memory runs out. Targets stay until the view is freed. */

/* There is always one; a hybrid CPU has more, in the order of their names. */
bool hl_view_cores(struct hl_view *view, struct hl_targets *targets);

/*
 * The PMUs that a name means: the one that has it, or else every instance of it. As in perf,
 * "uncore_" may be left out, and * and ? are wildcards. There may be none.
 */
bool hl_view_find(struct hl_view *view, struct hl_span name, struct hl_targets *targets);

/* The PMUs that a table's entry belongs to. There is always one, though it may be a bare name. */
bool hl_view_targets_of(struct hl_view *view, const char *table_pmu, struct hl_targets *targets);

void hl_view_free(struct hl_view *view);
