/* A bottleneck in words, with what stood in the way of a better answer. */
#pragma once

#include "topdown/bottleneck.h"

/* It must have a root. */
void hl_add_verdict(struct hl_buffer *out, const struct hl_bottleneck *bottleneck);

/* What the shares at the top are of: "slots", "cycles" or "stall cycles". */
const char *hl_topdown_whole(const struct hl_topdown_node *root);
