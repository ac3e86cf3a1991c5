/* The text screens of `report`. */
#pragma once

#include "analysis/results/overview.h"
#include "analysis/results/report.h"
#include "render/output.h"

void hl_render_overview(struct hl_output *output, const struct hl_overview *overview);

/* `table` is the report's own. */
void hl_render_report(struct hl_output *output, const struct hl_report *report,
                      const struct hl_table *table);
