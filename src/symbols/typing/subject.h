/* The function that is being typed: what every stage reads. */
#pragma once

#include "symbols/typing/block_order.h"
#include "symbols/typing/callees.h"

struct hl_typing_subject {
    struct hl_debug_info *info;
    const struct hl_code *code;
    Dwarf_Die function;
    int language;
    struct hl_callees callees;
    struct hl_flow_graph graph;
    struct hl_block_order order;
    struct hl_arena arena; /* for all that dies with the analysis */
};
