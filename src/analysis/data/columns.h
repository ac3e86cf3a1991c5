/* What a report by `data` says about each object, besides its samples. */
#pragma once

#include "analysis/grouping.h"

enum { HL_MOST_DATA_GROUPINGS = 2, HL_MOST_DATA_COLUMNS = 7 };

struct hl_data_columns {
    const struct hl_session *session;
    size_t data_key; /* in the report's keys; their count when `data` is not among them */
    struct hl_grouping *touches, *cxl; /* each NULL when it does not apply */
    struct hl_map
        first_touches;         /* from an object's label to the row of `touches` with most faults */
    struct hl_map cxl_samples; /* by the report's row */
};

/* Fills in the further groupings that the same scan must make, and returns how many. */
size_t hl_data_columns_prepare(struct hl_data_columns *columns, const struct hl_session *session,
                               const struct hl_key_list *keys, struct hl_grouping *groupings);

/* After the scan. False when memory runs out. */
bool hl_data_columns_add(struct hl_data_columns *columns, const struct hl_grouping *report,
                         struct hl_table *table);

/* Returns how many values it stored. */
size_t hl_data_columns_fill(const struct hl_data_columns *columns, const struct hl_grouping *report,
                            const uint64_t *row, struct hl_value *values);

void hl_data_columns_free(struct hl_data_columns *columns);
