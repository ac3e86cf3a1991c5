/* Finds the instruction that made an access, as far as the sample tells it, and its type. */
#pragma once

#include "analysis/resolve/resolver.h"
#include "symbols/typing/access_type.h"

/* NULL when the sample does not tell the instruction. Needs HL_NEED_CODE. */
const struct hl_access_type *hl_instruction_type(struct hl_resolver *resolver,
                                                 const struct hl_access *access);

/* For an instruction of a string function, what its caller passed. NULL when that is not known. */
const struct hl_access_type *hl_lent_type(struct hl_resolver *resolver,
                                          const struct hl_access *access,
                                          const struct hl_access_type *instruction);
