/* Fills in the parts that loads and stores of every kind share. */
#pragma once

#include "code/instruction.h"

/* How an offset is used, as most encodings number it. */
enum hl_a64_indexing { HL_A64_OFFSET = 0, HL_A64_POST_INDEX = 1, HL_A64_PRE_INDEX = 3 };

/* An access at the base register. `op` is enum hl_source_op. */
void hl_a64_access(uint32_t word, struct hl_instruction *instruction, unsigned op, unsigned size);

void hl_a64_add_offset(struct hl_instruction *instruction, int64_t offset, unsigned indexing);
void hl_a64_add_index(uint32_t word, struct hl_instruction *instruction, unsigned scale);

/* Makes the access a move of `bytes` to or from a general register, and of `paired`. */
void hl_a64_move(struct hl_instruction *instruction, struct hl_operand value, unsigned bytes,
                 bool is_signed);

/* For an encoding that is newer than this decoder: any register that it names may change. */
void hl_a64_unknown_access(uint32_t word, struct hl_instruction *instruction);
