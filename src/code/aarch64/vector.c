#include "code/aarch64/vector.h"

#include "code/aarch64/access.h"
#include "code/aarch64/fields.h"

static unsigned bytes_of_whole_registers(uint32_t word)
{
    static const uint8_t counts[16] = {
        [0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
    return counts[hl_a64_field(word, 12, 4)] * (hl_a64_bit(word, 30) ? 16U : 8U);
}

static unsigned bytes_of_lanes(uint32_t word)
{
    enum { WORDS = 2, REPLICATED = 3 };
    unsigned count = 2U * hl_a64_bit(word, 13) + hl_a64_bit(word, 21) + 1;
    unsigned kind = hl_a64_field(word, 14, 2), size = hl_a64_field(word, 10, 2);
    return count << (kind == REPLICATED ? size : kind == WORDS ? kind + size % 2 : kind);
}

void hl_a64_read_structures(uint32_t word, struct hl_instruction *instruction)
{
    unsigned bytes = hl_a64_bit(word, 24) ? bytes_of_lanes(word) : bytes_of_whole_registers(word);
    hl_a64_access(word, instruction, hl_a64_bit(word, 22) ? HL_OP_LOAD : HL_OP_STORE, bytes);
    if (!hl_a64_bit(word, 23))
        return;
    struct hl_operand step = hl_a64_register_or_zero(word, HL_A64_RM, 64);
    if (step.kind != HL_OPERAND_REGISTER) {
        hl_a64_add_offset(instruction, bytes, HL_A64_POST_INDEX);
        return;
    }
    instruction->operation = HL_CODE_ADD;
    instruction->result = instruction->left = hl_a64_register_or_stack(word, HL_A64_RN, 64);
    instruction->right = step;
    instruction->read |= hl_a64_set_of(step);
    instruction->written = hl_a64_set_of(instruction->result);
}

static void move_between_files(uint32_t word, struct hl_instruction *instruction, bool to_vector)
{
    if (to_vector)
        instruction->read = hl_a64_named(word, HL_A64_RN);
    else
        instruction->written = hl_a64_named(word, HL_A64_RD);
}

void hl_a64_read_vector_operation(uint32_t word, struct hl_instruction *instruction)
{
    if ((word & 0x7f20fc00) == 0x1e200000 || (word & 0x7f200000) == 0x1e000000) {
        enum { SCVTF = 2, UCVTF = 3, FMOV_TO_VECTOR = 7 };
        unsigned opcode = hl_a64_field(word, 16, 3);
        move_between_files(word, instruction,
                           opcode == SCVTF || opcode == UCVTF || opcode == FMOV_TO_VECTOR);
        instruction->written |= (word & 0xfffffc00) == 0x1e7e0000 ? HL_A64_FLAGS : 0; /* fjcvtzs */
    } else if ((word & 0xbfe0cc00) == 0x0e000c00) { /* dup, ins, smov, umov */
        move_between_files(word, instruction, !hl_a64_bit(word, 13));
    } else if ((word & 0x7f203c00) == 0x1e202000) { /* fcmp */
        instruction->written = HL_A64_FLAGS;
    } else if ((word & 0x7f200400) == 0x1e200400) { /* fccmp, fcsel */
        instruction->read = HL_A64_FLAGS;
        instruction->written = hl_a64_bit(word, 11) ? 0 : HL_A64_FLAGS;
    } else if ((word & 0x9f20fc00) == 0x0e208400 || (word & 0x9f20fc00) == 0x0e201c00) {
        instruction->cost = HL_COST_ONE_CYCLE; /* integer additions and logic */
    }
}
