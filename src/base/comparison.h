/* The table of `diff`, which is the same for recordings and for counts. */
#pragma once

#include "base/table.h"

/* What a share amounts to, by an estimate. Zeroed when that is not known. */
struct hl_absolute_costs {
    const char *unit;
    bool is_time;
    double before, after;
    double standard_error; /* of the change */
};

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
    struct hl_absolute_costs absolute;
};

/* A table has many rows, so the usual two would flag some in every comparison. */
enum { HL_STANDARD_ERRORS_OF_NOISE = 3 };

bool hl_is_absolute_noise(const struct hl_absolute_costs *costs);
bool hl_is_noise(const struct hl_compared *row);

struct hl_comparison HL_ARRAY_OF(struct hl_compared);

/*
 * Sorts the rows of each event, largest change first, by time where they have one, and keeps `top`
 * of each (0 for all). The largest `change`, also a fact, is what --fail-over tests.
 * `change_heading` gives its unit.
 */
struct hl_table *hl_comparison_table(struct hl_comparison *rows, const char *change_heading,
                                     size_t top, double *largest_change);
