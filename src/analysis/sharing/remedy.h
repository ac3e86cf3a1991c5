/* What to change about a contended line. */
#pragma once

#include "analysis/sharing/verdict.h"

/* A label of a few sentences. */
const char *hl_line_remedy(const struct hl_line_uses *found, const struct hl_line *line);
