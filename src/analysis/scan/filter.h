/* Which samples an analysis looks at. A sample must match every list that is not empty. */
#pragma once

#include "analysis/scan/conditions.h"
#include "analysis/scan/times.h"

struct hl_number_ranges HL_ARRAY_OF(struct hl_number_range);

/* What the user asked for. Zeroed takes everything. */
struct hl_filter {
    unsigned directions; /* HL_OP_LOAD, HL_OP_STORE */
    struct hl_string_list events, comms, dsos, symbols;
    struct hl_number_ranges pids, tids, cpus;
    struct hl_number_ranges times;               /* in nanoseconds */
    HL_ARRAY(struct hl_share_range) time_shares; /* of the time from the first sample to the last */
    struct hl_conditions conditions;
    struct hl_arena arena;
};

/* These add to a filter from the text of an option, as perf spells it. */
bool hl_filter_add_directions(struct hl_filter *filter, const char *text, struct hl_error *error);
bool hl_filter_add_times(struct hl_filter *filter, const char *text, struct hl_error *error);
bool hl_filter_add_numbers(struct hl_number_ranges *ranges, const char *text,
                           struct hl_error *error);
bool hl_filter_add_names(struct hl_filter *filter, struct hl_string_list *names, const char *text,
                         struct hl_error *error);

bool hl_filter_is_empty(const struct hl_filter *filter);

/* What it selects by, for a reader who did not see the command. Nothing if it is empty. */
void hl_filter_describe(struct hl_buffer *out, const struct hl_filter *filter);

void hl_filter_free(struct hl_filter *filter);
