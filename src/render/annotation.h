/* The screen of `annotate`: each function's costliest lines, then its instructions. */
#pragma once

#include "analysis/annotate/annotation.h"
#include "print/output.h"

/* Shows the code around each function's `top` costliest instructions, or all of it for 0. */
void hl_render_annotation(struct hl_output *output, const struct hl_annotation *annotation,
                          size_t top);
