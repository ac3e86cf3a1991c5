#include "code/aarch64/arithmetic.h"

#include "code/aarch64/fields.h"

static unsigned bits_of(uint32_t word)
{
    return word >> 31 ? 64 : 32;
}

static void set_operation(struct hl_instruction *instruction, enum hl_code_operation operation,
                          struct hl_operand left, struct hl_operand right)
{
    instruction->operation = operation;
    instruction->left = left;
    instruction->right = right;
    instruction->read |= hl_a64_set_of(left) | hl_a64_set_of(right);
    instruction->cost = HL_COST_ONE_CYCLE;
}

static void set_addition(uint32_t word, struct hl_instruction *instruction, struct hl_operand left,
                         struct hl_operand right)
{
    enum hl_code_operation operation = hl_a64_field(word, 30, 1) ? HL_CODE_SUBTRACT : HL_CODE_ADD;
    if (operation == HL_CODE_SUBTRACT && instruction->result.kind != HL_OPERAND_REGISTER)
        operation = HL_CODE_COMPARE;
    set_operation(instruction, operation, left, right);
}

static void read_fixed_address(uint32_t word, struct hl_instruction *instruction)
{
    uint64_t unit = word >> 31 ? 4096 : 1;
    uint64_t units = (uint64_t)(hl_a64_signed_field(word, 5, 19) * 4 + hl_a64_field(word, 29, 2));
    instruction->result.bits = 64;
    instruction->operation = HL_CODE_ADDRESS_OF;
    instruction->access.memory.base = HL_REGISTER_IP;
    instruction->access.memory.displacement =
        (int64_t)((instruction->address / unit + units) * unit);
}

/* One whose second register is shifted left or extended from 32 bits is an indexed address. */
static void read_register_addition(uint32_t word, struct hl_instruction *instruction)
{
    bool is_extended = hl_a64_field(word, 21, 1);
    unsigned shift = hl_a64_field(word, 10, is_extended ? 3 : 6);
    unsigned extension = is_extended ? hl_a64_field(word, 13, 3) : 3;
    struct hl_operand left =
        (is_extended ? hl_a64_register_or_stack : hl_a64_register_or_zero)(word, 5, bits_of(word));
    struct hl_operand right = hl_a64_register_or_zero(word, 16, bits_of(word));
    instruction->read = hl_a64_set_of(left) | hl_a64_set_of(right);
    if (hl_a64_field(word, 22, 2) != 0 || extension % 4 < 2 || shift >= 32)
        return;
    if (shift == 0 && extension % 4 == 3) {
        set_addition(word, instruction, left, right);
    } else if (!hl_a64_field(word, 30, 1) && left.kind == HL_OPERAND_REGISTER &&
               right.kind == HL_OPERAND_REGISTER) {
        instruction->operation = HL_CODE_ADDRESS_OF;
        struct hl_memory_operand *memory = &instruction->access.memory;
        *memory = (struct hl_memory_operand){0, 1U << shift, left.number, right.number};
        if (extension % 4 == 2)
            memory->extension = extension == 2 ? HL_INDEX_UNSIGNED_32 : HL_INDEX_SIGNED_32;
    }
}

static void read_operation(uint32_t word, struct hl_instruction *instruction)
{
    unsigned bits = bits_of(word);
    const struct hl_operand none = {0};
    if ((word & 0x1f000000) == 0x10000000) { /* adr, adrp */
        read_fixed_address(word, instruction);
    } else if ((word & 0x1f800000) == 0x11000000) { /* add, sub */
        uint64_t constant = (uint64_t)hl_a64_field(word, 10, 12) << 12 * hl_a64_field(word, 22, 1);
        set_addition(word, instruction, hl_a64_register_or_stack(word, 5, bits),
                     hl_a64_constant(constant));
    } else if ((word & 0x1f000000) == 0x0b000000) {
        read_register_addition(word, instruction);
    } else if ((word & 0x7fe0ffe0) == 0x2a0003e0) { /* mov */
        set_operation(instruction, HL_CODE_MOVE, hl_a64_register_or_zero(word, 16, bits), none);
    } else if ((word & 0x7f800000) == 0x52800000) { /* movz */
        uint64_t constant = (uint64_t)hl_a64_field(word, 5, 16) << 16 * hl_a64_field(word, 21, 2);
        set_operation(instruction, HL_CODE_MOVE, hl_a64_constant(constant), none);
    } else if ((word & 0x7fe00c00) == 0x1a800000) { /* csel */
        set_operation(instruction, HL_CODE_SELECT, hl_a64_register_or_zero(word, 5, bits),
                      hl_a64_register_or_zero(word, 16, bits));
    }
}

/* Additions of a constant or an extended register, and logic with a constant, without flags. */
static bool may_write_stack_pointer(uint32_t word)
{
    return (word & 0x3f800000) == 0x11000000 || (word & 0x3f200000) == 0x0b200000 ||
           ((word & 0x1f800000) == 0x12000000 && hl_a64_field(word, 29, 2) != 3);
}

void hl_a64_read_arithmetic(uint32_t word, struct hl_instruction *instruction)
{
    struct hl_operand result =
        (may_write_stack_pointer(word) ? hl_a64_register_or_stack
                                       : hl_a64_register_or_zero)(word, 0, bits_of(word));
    instruction->written = hl_a64_set_of(result) | HL_REGISTER_BIT(HL_REGISTER_FLAGS);
    if (result.kind == HL_OPERAND_REGISTER)
        instruction->result = result;
    read_operation(word, instruction);
    if (instruction->operation == HL_CODE_OTHER)
        instruction->result = (struct hl_operand){0};
    hl_instruction_find_copy(instruction);
}
