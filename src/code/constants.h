/*
 * Where an instruction has no room for a constant, such as the size of an array's elements, the
 * code puts it in a register first. This puts it back into the instructions that use it.
 * Likewise, an access through a register that holds the thread pointer becomes a thread-local one.
 */
#pragma once

#include "code/graph.h"

/* `read` and `written` stay as they are. False when memory runs out. */
bool hl_fold_constants(struct hl_flow_graph *graph, const struct hl_graph_request *request);
