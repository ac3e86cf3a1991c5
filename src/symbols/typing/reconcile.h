/* Weighs an instruction's type against the type of the block that its address lies in. */
#pragma once

#include "symbols/typing/access_type.h"

enum hl_verdict_on_types { HL_BLOCK_TYPE_WINS, HL_INSTRUCTION_TYPE_WINS, HL_TYPES_CONFLICT };

/* `offset` is the access's within `block_type`, and `access` has a type. */
enum hl_verdict_on_types hl_reconcile_types(const struct hl_type *block_type, uint64_t offset,
                                            const struct hl_access_type *access);
