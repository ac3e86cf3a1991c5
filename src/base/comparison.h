/* The table of `diff`, which is the same for recordings and for counts. */
#pragma once

#include "base/table.h"

/* NaN is not known. */
struct hl_compared {
    const char *event; /* or the place that was counted; may be NULL */
    const char *kind;
    const char *name;
    const char *unit;
    double before, after;
    double change;
    double standard_error; /* of the change */
    bool can_fail_gate;
    bool fails_either_way; /* and not only by growing */
    const char *note;
};

struct hl_comparison HL_ARRAY_OF(struct hl_compared);

/*
 * Sorts the rows of each event, largest change first, and keeps `top` of each (0 for all). The
 * largest change, also a fact, is what --fail-over tests. `change_heading` gives the change's unit.
 */
struct hl_table *hl_comparison_table(struct hl_comparison *rows, const char *change_heading,
                                     size_t top, double *largest_change);
