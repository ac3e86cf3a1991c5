/* The report as one page that needs nothing else. */
#pragma once

#include "analysis/page/page.h"
#include "render/output.h"

/* `table` is the page's own. */
void hl_render_page(struct hl_output *output, const struct hl_page *page,
                    const struct hl_table *table);
