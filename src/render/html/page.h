/* The table of analysis/panels/panels.h as one page that needs nothing else. */
#pragma once

#include "base/table.h"
#include "render/output.h"

void hl_render_page(struct hl_output *output, const struct hl_table *table, size_t top);
