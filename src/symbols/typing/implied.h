/* Types for accesses that no pointer explains: spilled variables and jump tables. */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/bindings.h"

/* The variable whose value each value is, if any. NULL when memory runs out. */
const struct hl_binding **hl_variables_of_values(const struct hl_bindings *bindings,
                                                 const struct hl_values *values);

/* The variable that an instruction stores in the frame or reloads from it, or NULL. */
struct hl_location *hl_spilled_variable(const struct hl_values *values,
                                        const struct hl_binding **variables, uint32_t instruction);

/* NULL unless it is what the instruction reads. */
const struct hl_type *hl_jump_table_type(const struct hl_typing_subject *subject,
                                         uint32_t instruction);
