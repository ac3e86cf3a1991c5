/* A top-down tree as text, pruned to the path of its bottleneck and what else is large. */
#pragma once

#include "print/output.h"
#include "topdown/tree.h"

/* One tree for each kind of core that was counted. `place` follows "Top-down" in its heading. */
void hl_text_topdown(struct hl_output *output, const struct hl_topdown_tree *tree,
                     const char *place);
