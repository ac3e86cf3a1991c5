/* The DWARF expressions that CFI uses for PLTs, signal frames and realigned stacks. */
#pragma once

#include "unwind/frame.h"
#include "unwind/rule.h"

/* The top of the expression's stack. False if it needs what is not known, or is malformed. */
bool hl_unwind_evaluate(struct hl_dwarf_expression expression,
                        const struct hl_unwind_registers *registers, struct hl_stack_copy *stack,
                        uint64_t cfa, uint64_t *value);

/* False if the result is the address at which the value is stored. */
bool hl_expression_gives_value(struct hl_dwarf_expression expression);
