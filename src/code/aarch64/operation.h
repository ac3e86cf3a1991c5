/* Fills in what an integer instruction computes. Its `result` must be set first. */
#pragma once

#include "code/instruction.h"

void hl_a64_set_result(struct hl_instruction *instruction, struct hl_operand result);

void hl_a64_operate(struct hl_instruction *instruction, enum hl_code_operation operation,
                    struct hl_operand left, struct hl_operand right);

/* A subtraction without a result is a comparison. */
void hl_a64_add_or_subtract(uint32_t word, struct hl_instruction *instruction,
                            struct hl_operand left, struct hl_operand right);

/* Turns an operation on `right` into one on `right INNER third`. */
void hl_a64_compound(struct hl_instruction *instruction, enum hl_code_operation inner,
                     struct hl_operand third, bool is_signed);

/* Gives the instruction its simplest form, its cost and its `copy`. */
void hl_a64_finish_operation(struct hl_instruction *instruction);
