/* The text screens of `report`: the tables of analysis/overview.h and analysis/report.h. */
#pragma once

#include "base/table.h"
#include "render/output.h"

/* Both tables have been cut to their top rows already. */
void hl_render_overview(struct hl_output *output, const struct hl_table *table, size_t top);
void hl_render_report(struct hl_output *output, const struct hl_table *table, size_t top);
