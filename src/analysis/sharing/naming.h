/* Words for a contended line: its objects and fields, and what to change. */
#pragma once

#include "analysis/sharing/verdict.h"

#include "analysis/data/datum.h"

/* The objects in the line. */
void hl_line_add_data(struct hl_buffer *out, struct hl_resolver *resolver,
                      const struct hl_line *line);
void hl_line_add_remedy(struct hl_buffer *out, struct hl_resolver *resolver,
                        const struct hl_line *line);

struct hl_access hl_use_access(struct hl_resolver *resolver, const struct hl_use *use);

struct hl_datum hl_use_datum(struct hl_resolver *resolver, const struct hl_use *use);

/* With every index: "stats[2].hits", "struct slot[1].count", or without a type "stats+0x10". */
void hl_use_add_field(struct hl_buffer *out, const struct hl_datum *datum,
                      const struct hl_line *line, const struct hl_use *use);
