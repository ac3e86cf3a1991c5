#include "code/aarch64/operation.h"

#include "code/aarch64/fields.h"

void hl_a64_set_result(struct hl_instruction *instruction, struct hl_operand result)
{
    instruction->written |= hl_a64_set_of(result);
    instruction->cost = HL_COST_ONE_CYCLE;
    if (result.kind == HL_OPERAND_REGISTER)
        instruction->result = result;
}

void hl_a64_operate(struct hl_instruction *instruction, enum hl_code_operation operation,
                    struct hl_operand left, struct hl_operand right)
{
    instruction->operation = operation;
    instruction->left = left;
    instruction->right = right;
    instruction->read |= hl_a64_set_of(left) | hl_a64_set_of(right);
}

void hl_a64_add_or_subtract(uint32_t word, struct hl_instruction *instruction,
                            struct hl_operand left, struct hl_operand right)
{
    enum hl_code_operation operation = hl_a64_bit(word, 30) ? HL_CODE_SUBTRACT : HL_CODE_ADD;
    instruction->written |= hl_a64_bit(word, 29) ? HL_A64_FLAGS : 0;
    if (instruction->result.kind != HL_OPERAND_REGISTER) {
        if (operation == HL_CODE_SUBTRACT) {
            operation = HL_CODE_COMPARE;
        } else if (right.kind == HL_OPERAND_CONSTANT && right.constant != 0) { /* cmn */
            operation = HL_CODE_COMPARE;
            right.constant = -right.constant;
        }
    }
    hl_a64_operate(instruction, operation, left, right);
    if (right.kind == HL_OPERAND_CONSTANT)
        instruction->cost = HL_COST_LOOP_CONTROL;
}

void hl_a64_compound(struct hl_instruction *instruction, enum hl_code_operation inner,
                     struct hl_operand third, bool is_signed)
{
    instruction->read |= hl_a64_set_of(third);
    if (instruction->operation == HL_CODE_OTHER)
        return;
    instruction->compound.outer = (uint8_t)instruction->operation;
    instruction->compound.inner = (uint8_t)inner;
    instruction->compound.is_signed = is_signed;
    instruction->compound.third = third;
    instruction->operation = HL_CODE_COMPOUND;
}

void hl_a64_finish_operation(struct hl_instruction *instruction)
{
    bool has_result = instruction->result.kind == HL_OPERAND_REGISTER;
    if (!has_result)
        instruction->cost = HL_COST_LOOP_CONTROL;
    if (has_result ? instruction->operation == HL_CODE_OTHER
                   : instruction->operation != HL_CODE_COMPARE) {
        instruction->operation = HL_CODE_OTHER;
        instruction->result = instruction->left = instruction->right = (struct hl_operand){0};
    }
    hl_instruction_simplify(instruction);
    hl_instruction_find_copy(instruction);
}
