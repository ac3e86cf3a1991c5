/* The text screens of `report`. */
#pragma once

#include "analysis/results/overview.h"
#include "analysis/results/report.h"
#include "print/output.h"

void hl_render_overview(struct hl_output *output, const struct hl_overview *overview);

/* `table` is the report's own. */
void hl_render_report(struct hl_output *output, const struct hl_report *report,
                      const struct hl_table *table);

void hl_render_advice_item(struct hl_output *output, const struct hl_advice *advice, size_t index,
                           size_t indent);

/* Replaces the buffer's text. Always as wide as a whole bar, so that sections line up. */
const char *hl_draw_bar(struct hl_buffer *bar, double percent);
