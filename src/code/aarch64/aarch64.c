#include "code/aarch64/aarch64.h"

#include <elf.h>

#include "base/cursor.h"
#include "code/aarch64/arithmetic.h"
#include "code/aarch64/fields.h"
#include "code/aarch64/transfer.h"

enum { LENGTH = 4 };

static void jump(struct hl_instruction *instruction, enum hl_flow flow, int64_t words)
{
    instruction->outline.flow = flow;
    instruction->outline.target = instruction->address + (uint64_t)(LENGTH * words);
}

static void read_conditional_branch(uint32_t word, struct hl_instruction *instruction)
{
    static const uint8_t conditions[] = {
        HL_IF_EQUAL,    HL_IF_NOT_EQUAL,    HL_IF_NOT_BELOW,  HL_IF_BELOW,
        HL_IF_NEGATIVE, HL_IF_NOT_NEGATIVE, HL_IF_OVERFLOW,   HL_IF_NO_OVERFLOW,
        HL_IF_ABOVE,    HL_IF_NOT_ABOVE,    HL_IF_NOT_LESS,   HL_IF_LESS,
        HL_IF_GREATER,  HL_IF_NOT_GREATER,  HL_UNCONDITIONAL, HL_UNCONDITIONAL,
    };
    jump(instruction, HL_FLOW_BRANCH, hl_a64_signed_field(word, 5, 19));
    instruction->outline.condition = conditions[hl_a64_field(word, 0, 4)];
    instruction->read = HL_REGISTER_BIT(HL_REGISTER_FLAGS);
}

/* These compare a register themselves, and leave the flags alone. */
static void read_testing_branch(uint32_t word, struct hl_instruction *instruction)
{
    struct hl_operand tested = hl_a64_register_or_zero(word, 0, word >> 31 ? 64 : 32);
    instruction->read = hl_a64_set_of(tested);
    if (hl_a64_field(word, 25, 1)) { /* tbz, tbnz */
        jump(instruction, HL_FLOW_BRANCH, hl_a64_signed_field(word, 5, 14));
        instruction->outline.condition = HL_UNKNOWN_CONDITION;
        return;
    }
    jump(instruction, HL_FLOW_BRANCH, hl_a64_signed_field(word, 5, 19));
    instruction->outline.condition = hl_a64_field(word, 24, 1) ? HL_IF_NOT_EQUAL : HL_IF_EQUAL;
    instruction->operation = HL_CODE_COMPARE;
    instruction->left = tested;
    instruction->right = hl_a64_constant(0);
}

static void read_control(uint32_t word, struct hl_instruction *instruction)
{
    static const enum hl_flow through_register[] = {HL_FLOW_INDIRECT_JUMP, HL_FLOW_CALL,
                                                    HL_FLOW_RETURN, HL_FLOW_TRAP};
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        jump(instruction, word >> 31 ? HL_FLOW_CALL : HL_FLOW_JUMP,
             hl_a64_signed_field(word, 0, 26));
    } else if ((word & 0xff000000) == 0x54000000) {
        read_conditional_branch(word, instruction);
    } else if ((word & 0x7c000000) == 0x34000000) {
        read_testing_branch(word, instruction);
    } else if ((word & 0xfe000000) == 0xd6000000) {
        instruction->outline.flow = through_register[hl_a64_field(word, 21, 2)];
        instruction->left = hl_a64_register_or_zero(word, 5, 64);
        instruction->read = hl_a64_set_of(instruction->left);
    } else if ((word & 0xffe0001f) == 0xd4000001) { /* svc */
        instruction->written = HL_REGISTER_BIT(0);
    } else if ((word & 0xff000000) == 0xd4000000) {
        instruction->outline.flow = HL_FLOW_TRAP;
    } else if ((word & 0xffe00000) == 0xd5200000) { /* mrs, sysl */
        instruction->written = hl_a64_set_of(hl_a64_register_or_zero(word, 0, 64));
    } else if (word == 0xd503201f) {
        instruction->operation = HL_CODE_NOTHING;
    }
    if (instruction->outline.flow == HL_FLOW_CALL)
        instruction->written = HL_REGISTER_BIT(HL_AARCH64_LINK);
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct hl_instruction *instruction)
{
    /* Instructions are little-endian whatever the data is. */
    struct hl_cursor code = hl_cursor_over(bytes, size, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    uint32_t word = hl_cursor_u32(&code);
    *instruction = hl_instruction_blank(address);
    instruction->outline.length = LENGTH;
    if (word >> 16 == 0) /* udf */
        instruction->outline.flow = HL_FLOW_TRAP;
    else if ((word & 0x1c000000) == 0x14000000)
        read_control(word, instruction);
    else if ((word & 0x0a000000) == 0x08000000)
        hl_a64_read_transfer(word, instruction);
    else
        hl_a64_read_arithmetic(word, instruction);
    return !code.overrun;
}

static bool outline(const uint8_t *bytes, size_t size, uint64_t address, struct hl_outline *result)
{
    struct hl_instruction instruction;
    bool done = decode(bytes, size, address, &instruction);
    *result = instruction.outline;
    return done;
}

static size_t find_call(const uint8_t *bytes, size_t size, uint64_t address, uint64_t callee)
{
    const uint32_t call = 0x94000000, distance = 0x03ffffff; /* bl */
    for (size_t at = 0; at + LENGTH <= size; at += LENGTH) {
        uint32_t word = hl_load_u32(bytes + at, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
        if (word == (call | ((callee - (address + at)) / LENGTH & distance)))
            return at;
    }
    return size;
}

const struct hl_architecture hl_aarch64 = {
    .machine = EM_AARCH64,
    .stack_pointer = HL_AARCH64_SP,
    .frame_pointer = HL_AARCH64_FRAME,
    .result = 0,
    .second_result = 1,
    .second_go_argument = 1,
    .result_address = 8,
    .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
    .argument_count = 8,
    .preserved = 0xbff80000, /* x19 to x29, and the stack pointer */
    .find_call = find_call,
    .outline = outline,
    .decode = decode,
};
