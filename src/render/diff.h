/* The screen of `diff` for recordings: each event's total, then costs beside shares. */
#pragma once

#include "analysis/diff/diff.h"
#include "print/output.h"

/* Shows the first `top` rows of each event. */
void hl_render_diff(struct hl_output *output, const struct hl_diff *diff, size_t top);
