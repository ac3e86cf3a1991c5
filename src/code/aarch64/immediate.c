#include "code/aarch64/immediate.h"

#include "code/aarch64/fields.h"
#include "code/aarch64/operation.h"

static const struct hl_operand none;

static void read_fixed_address(uint32_t word, struct hl_instruction *instruction)
{
    uint64_t unit = hl_a64_bit(word, 31) ? 4096 : 1;
    uint64_t units = (uint64_t)(hl_a64_signed_field(word, 5, 19) * 4 + hl_a64_field(word, 29, 2));
    hl_a64_set_result(instruction, hl_a64_register_or_zero(word, HL_A64_RD, 64));
    instruction->operation = HL_CODE_ADDRESS_OF;
    instruction->cost = HL_COST_LOOP_CONTROL;
    instruction->access.memory.base = HL_REGISTER_IP;
    instruction->access.memory.displacement =
        (int64_t)((instruction->address / unit + units) * unit);
}

static void set_result(uint32_t word, struct hl_instruction *instruction, bool may_be_stack)
{
    hl_a64_set_result(instruction,
                      (may_be_stack ? hl_a64_register_or_stack : hl_a64_register_or_zero)(
                          word, HL_A64_RD, hl_a64_width(word)));
}

static void read_addition(uint32_t word, struct hl_instruction *instruction)
{
    uint64_t constant = (uint64_t)hl_a64_field(word, 10, 12) << 12 * hl_a64_bit(word, 22);
    set_result(word, instruction, !hl_a64_bit(word, 29));
    hl_a64_add_or_subtract(word, instruction,
                           hl_a64_register_or_stack(word, HL_A64_RN, hl_a64_width(word)),
                           hl_a64_constant(constant));
}

/* A run of ones, rotated within an element that is repeated. */
uint64_t hl_a64_bit_pattern(uint32_t word)
{
    unsigned sizes = (unsigned)hl_a64_bit(word, 22) << 6 | (hl_a64_field(word, 10, 6) ^ 0x3f);
    if (sizes < 2)
        return 0;
    unsigned size = 1U << (31 - __builtin_clz(sizes));
    unsigned rotation = hl_a64_field(word, 16, 6) % size;
    uint64_t run = hl_a64_ones(hl_a64_field(word, 10, 6) % size + 1);
    uint64_t pattern = (run >> rotation | run << (size - rotation) % size) & hl_a64_ones(size);
    for (; size < 64; size *= 2)
        pattern |= pattern << size;
    return pattern & hl_a64_ones(hl_a64_width(word));
}

static void read_logic(uint32_t word, struct hl_instruction *instruction)
{
    static const uint8_t operations[] = {HL_CODE_AND, HL_CODE_OR, HL_CODE_XOR, HL_CODE_AND};
    unsigned opcode = hl_a64_field(word, 29, 2);
    struct hl_operand source = hl_a64_register_or_zero(word, HL_A64_RN, hl_a64_width(word));
    struct hl_operand pattern = hl_a64_constant(hl_a64_bit_pattern(word));
    set_result(word, instruction, opcode != 3);
    instruction->written |= opcode == 3 ? HL_A64_FLAGS : 0;
    if (operations[opcode] == HL_CODE_OR && source.kind == HL_OPERAND_CONSTANT)
        hl_a64_operate(instruction, HL_CODE_MOVE, pattern, none);
    else
        hl_a64_operate(instruction, operations[opcode], source, pattern);
}

uint64_t hl_a64_wide_constant(uint32_t word)
{
    uint64_t part = (uint64_t)hl_a64_field(word, 5, 16) << 16 * hl_a64_field(word, 21, 2);
    return hl_a64_bit(word, 30) ? part : ~part & hl_a64_ones(hl_a64_width(word));
}

static void read_wide_move(uint32_t word, struct hl_instruction *instruction)
{
    unsigned shift = 16 * hl_a64_field(word, 21, 2);
    struct hl_operand part = hl_a64_constant(hl_a64_wide_constant(word));
    set_result(word, instruction, false);
    if (hl_a64_bit(word, 29)) { /* movk */
        hl_a64_operate(instruction, HL_CODE_OR, part,
                       hl_a64_register_or_zero(word, HL_A64_RD, hl_a64_width(word)));
        hl_a64_compound(instruction, HL_CODE_AND, hl_a64_constant(~(UINT64_C(0xffff) << shift)),
                        false);
    } else {
        hl_a64_operate(instruction, HL_CODE_MOVE, part, none);
    }
}

static bool is_operand_size(unsigned bits)
{
    return bits == 8 || bits == 16 || bits == 32;
}

/* The bits from `low` up to `high` move to the bottom. */
static void extract_bits(struct hl_instruction *instruction, struct hl_operand source, unsigned low,
                         unsigned high, bool is_signed)
{
    if (high + 1 == instruction->result.bits) {
        hl_a64_operate(instruction, is_signed ? HL_CODE_SHIFT_RIGHT_SIGNED : HL_CODE_SHIFT_RIGHT,
                       source, hl_a64_constant(low));
    } else if (low == 0 && is_operand_size(high + 1)) {
        source.bits = (uint16_t)(high + 1);
        hl_a64_operate(instruction, is_signed ? HL_CODE_MOVE_SIGNED : HL_CODE_MOVE, source, none);
    } else if (!is_signed) {
        hl_a64_operate(instruction, HL_CODE_AND, hl_a64_constant(hl_a64_ones(high - low + 1)),
                       source);
        hl_a64_compound(instruction, HL_CODE_SHIFT_RIGHT, hl_a64_constant(low), false);
    }
}

/* The lowest `count` bits move up by `shift`. */
static void insert_bits(struct hl_instruction *instruction, struct hl_operand source,
                        unsigned count, unsigned shift, bool is_signed)
{
    if (count + shift == instruction->result.bits) {
        hl_a64_operate(instruction, HL_CODE_SHIFT_LEFT, source, hl_a64_constant(shift));
        return;
    }
    if (is_operand_size(count)) {
        source.bits = (uint16_t)count;
        hl_a64_operate(instruction, HL_CODE_ADD, hl_a64_constant(0), source);
    } else if (!is_signed) {
        hl_a64_operate(instruction, HL_CODE_AND, hl_a64_constant(hl_a64_ones(count) << shift),
                       source);
    }
    hl_a64_compound(instruction, HL_CODE_SHIFT_LEFT, hl_a64_constant(shift), is_signed);
}

static void read_bit_field(uint32_t word, struct hl_instruction *instruction)
{
    unsigned bits = hl_a64_width(word);
    unsigned rotation = hl_a64_field(word, 16, 6) % bits, high = hl_a64_field(word, 10, 6) % bits;
    struct hl_operand source = hl_a64_register_or_zero(word, HL_A64_RN, bits);
    set_result(word, instruction, false);
    instruction->read = hl_a64_set_of(source);
    if (hl_a64_bit(word, 29)) /* bfi and bfxil keep the other bits */
        instruction->read |= instruction->written;
    else if (high >= rotation)
        extract_bits(instruction, source, rotation, high, !hl_a64_bit(word, 30));
    else
        insert_bits(instruction, source, high + 1, bits - rotation, !hl_a64_bit(word, 30));
}

void hl_a64_read_immediate(uint32_t word, struct hl_instruction *instruction)
{
    switch (hl_a64_field(word, 23, 3)) {
    case 0:
    case 1:
        read_fixed_address(word, instruction);
        break;
    case 2:
        read_addition(word, instruction);
        break;
    case 3: /* addg and subg, or a minimum or maximum */
        set_result(word, instruction, !hl_a64_bit(word, 22));
        instruction->read =
            (hl_a64_bit(word, 22) ? hl_a64_named : hl_a64_named_or_stack)(word, HL_A64_RN);
        break;
    case 4:
        read_logic(word, instruction);
        break;
    case 5:
        read_wide_move(word, instruction);
        break;
    case 6:
        read_bit_field(word, instruction);
        break;
    default: /* extr */
        set_result(word, instruction, false);
        instruction->read = hl_a64_named(word, HL_A64_RN) | hl_a64_named(word, HL_A64_RM);
    }
    hl_a64_finish_operation(instruction);
}
