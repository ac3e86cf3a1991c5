/*
 * Looks for a better order of fields. It puts the hot ones in a row, tries cold ones before them to
 * move that row to the start of a line, and keeps the candidate whose visits touch the fewest
 * lines.
 */
#pragma once

#include "analysis/layout/conflicts.h"

struct hl_order_problem {
    const struct hl_record_frame *frame;
    const struct hl_visits *visits;
    const struct hl_conflicts *conflicts;
    const bool *is_hot; /* for each member */
    struct hl_starts starts;
    bool is_element;
};

struct hl_order {
    struct hl_packing packing;
    uint64_t size;
    double lines;        /* for each visit */
    double lines_in_use; /* of each object, by the costliest visit and those at the same time */
};

void hl_order_present(const struct hl_order_problem *problem, struct hl_order *order);

/* One that does not grow, and keeps conflicts apart. False if there is none. */
bool hl_order_best(const struct hl_order_problem *problem, struct hl_order *order);

/* Pads between conflicts. False if that cannot be done. */
bool hl_order_padded(const struct hl_order_problem *problem, struct hl_order *order);

/* The two parts, each as small as it can be. `lines` of the hot one counts both. */
bool hl_order_split(const struct hl_order_problem *problem, struct hl_order *hot,
                    struct hl_record_frame *cold_frame, struct hl_order *cold);

/* For each visit, with the present order, if objects started elsewhere. */
double hl_present_lines(const struct hl_type *type, const struct hl_visits *visits,
                        struct hl_starts starts);
