/* The call tree, cut down to what is wide enough to see. */
#pragma once

#include "analysis/collect/stacks.h"
#include "base/table.h"

/* The heaviest nodes, each after its parent. `stacks` may be NULL. */
struct hl_table *hl_flame_table(const struct hl_stacks *stacks, size_t event, size_t most_nodes);
