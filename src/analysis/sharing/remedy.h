/* What to change about a contended line. */
#pragma once

#include "analysis/sharing/verdict.h"

/* A label of one to three sentences. */
const char *hl_line_remedy(struct hl_resolver *resolver, const struct hl_line *line);
