/* The text of `hwlens list`: each name on a line, with its explanation beneath. */
#pragma once

#include "base/table.h"
#include "print/output.h"

void hl_text_event_list(struct hl_output *output, const struct hl_table *table, size_t top);
void hl_text_metric_list(struct hl_output *output, const struct hl_table *table, size_t top);

/* The same, with long descriptions and encodings. */
void hl_text_event_details(struct hl_output *output, const struct hl_table *table, size_t top);
void hl_text_metric_details(struct hl_output *output, const struct hl_table *table, size_t top);
