/* A report or a comparison as one page that needs nothing else. */
#pragma once

#include "analysis/page/page.h"
#include "print/output.h"

/* `table` is the page's own. */
void hl_render_page(struct hl_output *output, const struct hl_page *page,
                    const struct hl_table *table);

/* `table` is that of `diff`, and gains the names of the two files as facts. */
void hl_render_comparison_page(struct hl_output *output, struct hl_table *table, const char *before,
                               const char *after);
