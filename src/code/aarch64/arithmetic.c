#include "code/aarch64/arithmetic.h"

#include "code/aarch64/fields.h"
#include "code/aarch64/operation.h"

/* The last is a rotation. */
static const uint8_t shifts[] = {HL_CODE_SHIFT_LEFT, HL_CODE_SHIFT_RIGHT,
                                 HL_CODE_SHIFT_RIGHT_SIGNED, HL_CODE_OTHER};

static struct hl_operand operand(uint32_t word, unsigned low)
{
    return hl_a64_register_or_zero(word, low, hl_a64_width(word));
}

static void shift_right_operand(uint32_t word, struct hl_instruction *instruction)
{
    enum hl_code_operation shift = shifts[hl_a64_field(word, 22, 2)];
    unsigned amount = hl_a64_field(word, 10, 6);
    if (amount > 0 && shift == HL_CODE_OTHER)
        instruction->operation = HL_CODE_OTHER;
    else if (amount > 0)
        hl_a64_compound(instruction, shift, hl_a64_constant(amount),
                        shift == HL_CODE_SHIFT_RIGHT_SIGNED);
}

static void read_logic(uint32_t word, struct hl_instruction *instruction)
{
    static const uint8_t operations[] = {HL_CODE_AND, HL_CODE_OR, HL_CODE_XOR, HL_CODE_AND};
    unsigned opcode = hl_a64_field(word, 29, 2);
    struct hl_operand left = operand(word, HL_A64_RN), right = operand(word, HL_A64_RM);
    bool inverts = hl_a64_bit(word, 21), is_shifted = hl_a64_field(word, 10, 6) > 0;
    instruction->written |= opcode == 3 ? HL_A64_FLAGS : 0;
    if (operations[opcode] == HL_CODE_OR && left.kind == HL_OPERAND_CONSTANT && !inverts &&
        !is_shifted) {
        hl_a64_operate(instruction, HL_CODE_MOVE, right, (struct hl_operand){0});
        return;
    }
    hl_a64_operate(instruction, inverts && is_shifted ? HL_CODE_OTHER : operations[opcode], left,
                   right);
    if (inverts)
        hl_a64_compound(instruction, HL_CODE_XOR, hl_a64_constant(UINT64_MAX), false);
    else
        shift_right_operand(word, instruction);
}

static void read_extended_addition(uint32_t word, struct hl_instruction *instruction)
{
    unsigned width = hl_a64_width(word), shift = hl_a64_field(word, 10, 3);
    unsigned bits = 8U << hl_a64_field(word, 13, 2);
    if (!hl_a64_bit(word, 29))
        hl_a64_set_result(instruction, hl_a64_register_or_stack(word, HL_A64_RD, width));
    hl_a64_add_or_subtract(word, instruction, hl_a64_register_or_stack(word, HL_A64_RN, width),
                           hl_a64_register_or_zero(word, HL_A64_RM, bits < width ? bits : width));
    if (shift > 0 || bits < width)
        hl_a64_compound(instruction, HL_CODE_SHIFT_LEFT, hl_a64_constant(shift),
                        hl_a64_bit(word, 15));
}

static void read_product(uint32_t word, struct hl_instruction *instruction)
{
    enum { PLAIN, SIGNED_LONG, UNSIGNED_LONG = 5 };
    unsigned kind = hl_a64_field(word, 21, 3);
    unsigned bits = kind == PLAIN ? hl_a64_width(word) : 32;
    enum hl_code_operation outer = hl_a64_bit(word, 15) ? HL_CODE_SUBTRACT : HL_CODE_ADD;
    bool is_known = kind == PLAIN || kind == SIGNED_LONG || kind == UNSIGNED_LONG;
    hl_a64_operate(instruction, is_known ? outer : HL_CODE_OTHER,
                   is_known ? operand(word, HL_A64_RA) : hl_a64_constant(0),
                   hl_a64_register_or_zero(word, HL_A64_RN, bits));
    hl_a64_compound(instruction, HL_CODE_MULTIPLY, hl_a64_register_or_zero(word, HL_A64_RM, bits),
                    kind == SIGNED_LONG);
    instruction->cost = HL_COST_MAY_BE_SLOW;
}

static void read_one_source(uint32_t word, struct hl_instruction *instruction)
{
    bool authenticates = hl_a64_bit(word, 16);
    instruction->read = hl_a64_named(word, HL_A64_RN);
    if (!authenticates)
        return;
    bool has_modifier = hl_a64_field(word, 13, 3) == 0;
    instruction->read =
        instruction->written | (has_modifier ? hl_a64_named_or_stack(word, HL_A64_RN) : 0);
    instruction->cost = HL_COST_MAY_BE_SLOW;
}

static void read_two_sources(uint32_t word, struct hl_instruction *instruction)
{
    enum { SUBP = 0, IRG = 4, GMI = 5, FIRST_SHIFT = 8, PACGA = 12 };
    unsigned opcode = hl_a64_field(word, 10, 6);
    bool is_shift = opcode / 4 == FIRST_SHIFT / 4;
    hl_a64_operate(instruction, is_shift ? shifts[opcode % 4] : HL_CODE_OTHER,
                   operand(word, HL_A64_RN), operand(word, HL_A64_RM));
    instruction->cost = is_shift ? HL_COST_ONE_CYCLE : HL_COST_MAY_BE_SLOW;
    instruction->written |= hl_a64_bit(word, 29) ? HL_A64_FLAGS : 0;
    /* Those on tagged and signed pointers may name the stack pointer. */
    if (opcode == SUBP || opcode == IRG || opcode == GMI)
        instruction->read |= hl_a64_named_or_stack(word, HL_A64_RN);
    if (opcode == SUBP || opcode == PACGA)
        instruction->read |= hl_a64_named_or_stack(word, HL_A64_RM);
    if (opcode == IRG)
        instruction->written |= hl_a64_named_or_stack(word, HL_A64_RD);
}

static void read_with_flags(uint32_t word, struct hl_instruction *instruction)
{
    bool selects = (word & 0x7fe00c00) == 0x1a800000; /* csel, but not csinc and its like */
    hl_a64_operate(instruction, selects ? HL_CODE_SELECT : HL_CODE_OTHER, operand(word, HL_A64_RN),
                   operand(word, HL_A64_RM));
    instruction->read |= HL_A64_FLAGS;
    instruction->written |= hl_a64_bit(word, 29) ? HL_A64_FLAGS : 0;
}

/* These have flags where the others name their result. */
static bool read_flag_setter(uint32_t word, struct hl_instruction *instruction)
{
    bool compares = (word & 0x1fe00000) == 0x1a400000;                             /* ccmp, ccmn */
    bool inserts = (word & 0x1fe00000) == 0x1a000000 && hl_a64_field(word, 10, 6); /* rmif, setf */
    if (!compares && !inserts)
        return false;
    instruction->written = HL_A64_FLAGS;
    instruction->read = HL_A64_FLAGS | hl_a64_named(word, HL_A64_RN) |
                        (compares && !hl_a64_bit(word, 11) ? hl_a64_named(word, HL_A64_RM) : 0);
    instruction->cost = HL_COST_LOOP_CONTROL;
    return true;
}

void hl_a64_read_arithmetic(uint32_t word, struct hl_instruction *instruction)
{
    if (read_flag_setter(word, instruction))
        return;
    hl_a64_set_result(instruction, operand(word, HL_A64_RD));
    if ((word & 0x1f000000) == 0x0a000000) {
        read_logic(word, instruction);
    } else if ((word & 0x1f200000) == 0x0b000000) {
        hl_a64_add_or_subtract(word, instruction, operand(word, HL_A64_RN),
                               operand(word, HL_A64_RM));
        shift_right_operand(word, instruction);
    } else if ((word & 0x1f200000) == 0x0b200000) {
        read_extended_addition(word, instruction);
    } else if ((word & 0x1f000000) == 0x1b000000) {
        read_product(word, instruction);
    } else if ((word & 0x5fe00000) == 0x5ac00000) {
        read_one_source(word, instruction);
    } else if ((word & 0x5fe00000) == 0x1ac00000) {
        read_two_sources(word, instruction);
    } else {
        read_with_flags(word, instruction);
    }
    hl_a64_finish_operation(instruction);
}
