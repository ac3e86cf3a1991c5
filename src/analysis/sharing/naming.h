/* Words for a contended line: its objects and fields, who uses them, and what to change. */
#pragma once

#include "analysis/sharing/verdict.h"

/* The objects in the line. */
void hl_line_add_data(struct hl_buffer *out, struct hl_resolver *resolver,
                      const struct hl_line *line);
void hl_line_add_remedy(struct hl_buffer *out, struct hl_resolver *resolver,
                        const struct hl_line *line);

/* A row for each offset. */
struct hl_table *hl_line_accesses(struct hl_resolver *resolver, const struct hl_line *line);
