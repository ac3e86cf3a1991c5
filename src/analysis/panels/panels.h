/* Everything that the HTML page shows, in a size that does not grow with the recording. */
#pragma once

#include "analysis/filter.h"
#include "analysis/session.h"
#include "base/table.h"

/*
 * The rows are the findings. Each panel is a fact that holds a table: "overview", "pairs",
 * "latencies", "heat", "nodes", "flame" and "sharing".
 */
struct hl_table *hl_panels(const struct hl_session *session, const struct hl_filter *filter,
                           struct hl_error *error);
