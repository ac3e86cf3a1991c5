/*
 * On a hybrid CPU, a formula that names no PMU must read all its events on the same kinds of core:
 * the instructions of both kinds over the cycles of one would mean nothing.
 */
#pragma once

#include "metric/notes.h"

struct hl_core_alignment {
    bool is_possible;
    const char *only; /* the PMU that the metric was narrowed to, or NULL */
};

/* Sets the binding's `sources` from its `chosen`. `readings` has one for each source. */
struct hl_core_alignment hl_align_core_types(const struct hl_binding *binding,
                                             const struct hl_sources *sources,
                                             const struct hl_reading *readings);
