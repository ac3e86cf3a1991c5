/* Weighs an instruction's type against the type of the block that its address lies in. */
#pragma once

#include "symbols/typing/access_type.h"

enum hl_verdict_on_types { HL_BLOCK_TYPE_WINS, HL_INSTRUCTION_TYPE_WINS, HL_TYPES_CONFLICT };

/* `offset` is the access's within `block_type`, of which the block may hold many. */
enum hl_verdict_on_types hl_reconcile_types(const struct hl_type *block_type, uint64_t offset,
                                            bool is_array, const struct hl_access_type *access);
