/* What DWARF says of the functions that a function calls. */
#pragma once

#include "code/instruction.h"
#include "symbols/dwarf/entry.h"
#include "symbols/types.h"

struct hl_callees {
    struct hl_debug_info *info;
    struct hl_map declarations; /* a return address to the function that the call site names */
};

bool hl_callees_read(struct hl_callees *callees, struct hl_debug_info *info, Dwarf_Die *function);
void hl_callees_free(struct hl_callees *callees);

/* For hl_graph_request. Reads no DWARF, so it needs no lock. */
bool hl_callee_never_returns(void *callees, const struct hl_instruction *call);

/* The type that a call returns, or NULL. */
const struct hl_type *hl_callee_result(struct hl_callees *callees,
                                       const struct hl_instruction *call);

/* The type of the parameter that the callee takes in a register, or NULL. */
const struct hl_type *hl_callee_parameter(struct hl_callees *callees,
                                          const struct hl_instruction *call, unsigned number);
