#include "code/aarch64/access.h"

#include "code/aarch64/fields.h"

void hl_a64_access(uint32_t word, struct hl_instruction *instruction, unsigned op, unsigned size)
{
    instruction->access.op = (uint8_t)op;
    instruction->access.size = (uint8_t)size;
    instruction->access.memory.base = (uint8_t)hl_a64_field(word, HL_A64_RN, 5);
    instruction->read |= hl_a64_named_or_stack(word, HL_A64_RN);
}

void hl_a64_add_offset(struct hl_instruction *instruction, int64_t offset, unsigned indexing)
{
    struct hl_memory_operand *memory = &instruction->access.memory;
    memory->displacement = indexing == HL_A64_POST_INDEX ? 0 : offset;
    if (indexing != HL_A64_POST_INDEX && indexing != HL_A64_PRE_INDEX)
        return;
    instruction->copy.from = instruction->copy.to = memory->base;
    instruction->copy.offset = offset;
    instruction->written |= HL_REGISTER_BIT(memory->base);
}

void hl_a64_add_index(uint32_t word, struct hl_instruction *instruction, unsigned scale)
{
    if (!hl_a64_named(word, HL_A64_RM))
        return;
    instruction->access.memory.index = (uint8_t)hl_a64_field(word, HL_A64_RM, 5);
    instruction->access.memory.scale = scale;
    instruction->read |= hl_a64_named(word, HL_A64_RM);
}

void hl_a64_move(struct hl_instruction *instruction, struct hl_operand value, unsigned bytes,
                 bool is_signed)
{
    struct hl_operand memory = {.kind = HL_OPERAND_MEMORY, .bits = (uint16_t)(8 * bytes)};
    hl_register_set registers = hl_a64_set_of(value) | hl_a64_set_of(instruction->paired);
    bool is_load = instruction->access.op == HL_OP_LOAD;
    *(is_load ? &instruction->written : &instruction->read) |= registers;
    if (is_load && value.kind != HL_OPERAND_REGISTER)
        return;
    instruction->operation = is_signed ? HL_CODE_MOVE_SIGNED : HL_CODE_MOVE;
    instruction->result = is_load ? value : memory;
    instruction->left = is_load ? memory : value;
}

void hl_a64_unknown_access(uint32_t word, struct hl_instruction *instruction)
{
    instruction->access.op = HL_OP_NOT_AVAILABLE;
    instruction->access.memory.incalculable = true;
    instruction->read = instruction->written = hl_a64_named(word, HL_A64_RT) |
                                               hl_a64_named(word, HL_A64_RN) |
                                               hl_a64_named(word, HL_A64_RS);
}
