#include "code/aarch64/control.h"

#include "code/aarch64/fields.h"

#define LINK HL_REGISTER_BIT(HL_AARCH64_LINK)
#define STACK HL_REGISTER_BIT(HL_AARCH64_SP)

static void jump(struct hl_instruction *instruction, enum hl_flow flow, int64_t words)
{
    instruction->outline.flow = flow;
    instruction->outline.target = instruction->address + (uint64_t)(HL_A64_LENGTH * words);
    instruction->cost = flow == HL_FLOW_CALL ? HL_COST_MAY_BE_SLOW : HL_COST_LOOP_CONTROL;
}

static void read_conditional_branch(uint32_t word, struct hl_instruction *instruction)
{
    static const uint8_t conditions[] = {
        HL_IF_EQUAL,    HL_IF_NOT_EQUAL,    HL_IF_NOT_BELOW,  HL_IF_BELOW,
        HL_IF_NEGATIVE, HL_IF_NOT_NEGATIVE, HL_IF_OVERFLOW,   HL_IF_NO_OVERFLOW,
        HL_IF_ABOVE,    HL_IF_NOT_ABOVE,    HL_IF_NOT_LESS,   HL_IF_LESS,
        HL_IF_GREATER,  HL_IF_NOT_GREATER,  HL_UNCONDITIONAL, HL_UNCONDITIONAL,
    };
    uint8_t condition = conditions[hl_a64_field(word, 0, 4)];
    jump(instruction, condition == HL_UNCONDITIONAL ? HL_FLOW_JUMP : HL_FLOW_BRANCH,
         hl_a64_signed_field(word, 5, 19));
    instruction->outline.condition = condition;
    instruction->read = HL_A64_FLAGS;
}

/* These compare a register themselves, and leave the flags alone. */
static void read_testing_branch(uint32_t word, struct hl_instruction *instruction)
{
    struct hl_operand tested = hl_a64_register_or_zero(word, HL_A64_RT, hl_a64_width(word));
    instruction->read = hl_a64_set_of(tested);
    if (hl_a64_bit(word, 25)) { /* tbz, tbnz */
        jump(instruction, HL_FLOW_BRANCH, hl_a64_signed_field(word, 5, 14));
        instruction->outline.condition = HL_UNKNOWN_CONDITION;
        return;
    }
    jump(instruction, HL_FLOW_BRANCH, hl_a64_signed_field(word, 5, 19));
    instruction->outline.condition = hl_a64_bit(word, 24) ? HL_IF_NOT_EQUAL : HL_IF_EQUAL;
    instruction->operation = HL_CODE_COMPARE;
    instruction->left = tested;
    instruction->right = hl_a64_constant(0);
}

static void read_register_branch(uint32_t word, struct hl_instruction *instruction)
{
    static const enum hl_flow flows[] = {HL_FLOW_INDIRECT_JUMP, HL_FLOW_CALL, HL_FLOW_RETURN};
    unsigned opcode = hl_a64_field(word, 21, 3);
    instruction->outline.flow = opcode < 3 ? flows[opcode] : HL_FLOW_TRAP;
    instruction->left = hl_a64_register_or_zero(word, HL_A64_RN, 64);
    instruction->read = hl_a64_set_of(instruction->left);
    if (hl_a64_bit(word, 24)) /* braa, blraa */
        instruction->read |= hl_a64_named_or_stack(word, 0);
    else if (instruction->outline.flow == HL_FLOW_RETURN && hl_a64_bit(word, 11)) /* retaa */
        instruction->read = LINK | STACK;
}

static void read_hint(uint32_t word, struct hl_instruction *instruction)
{
    enum { NOP, XPACLRI = 7, SIGNS_X17 = 8, SIGNS_LINK = 24, BTI = 32 };
    unsigned hint = hl_a64_field(word, 5, 7), group = hint / 8 * 8;
    if (hint == NOP || group == BTI) {
        instruction->operation = HL_CODE_NOTHING;
        instruction->cost = HL_COST_LOOP_CONTROL;
    } else if (hint == XPACLRI || group == SIGNS_LINK) {
        instruction->written = LINK;
        instruction->read = LINK | (group == SIGNS_LINK && hint % 2 ? STACK : 0);
    } else if (group == SIGNS_X17) {
        instruction->written = HL_REGISTER_BIT(17);
        instruction->read = HL_REGISTER_BIT(16) | HL_REGISTER_BIT(17);
    }
}

static void read_system(uint32_t word, struct hl_instruction *instruction)
{
    hl_register_set named = hl_a64_named(word, HL_A64_RT);
    uint32_t name = word & 0x001fffe0;
    bool is_read = hl_a64_bit(word, 21);
    hl_register_set flags = name == 0x1b4200 ? HL_A64_FLAGS : 0; /* nzcv */
    instruction->written = is_read ? named : flags;
    instruction->read = is_read ? flags : named;
    if ((word & 0xffffff9f) == 0xd500401f) { /* cfinv, xaflag, axflag */
        instruction->read = instruction->written = HL_A64_FLAGS;
    } else if ((word & 0xfffff0df) == 0xd503309f) { /* dsb, dmb; some wait only for loads */
        instruction->is_fence = hl_a64_field(word, 8, 2) != 1;
    } else if (is_read && named && name == 0x1bd040) { /* tpidr_el0 */
        instruction->reads_thread_pointer = true;
        instruction->result = hl_a64_register_or_zero(word, HL_A64_RT, 64);
    } else if (!is_read && named && (name == 0x0b7420 || name == 0x0b7480)) { /* dc zva, dc gzva */
        instruction->access.op = HL_OP_STORE;
        instruction->access.memory.base = (uint8_t)hl_a64_field(word, HL_A64_RT, 5);
    }
}

void hl_a64_read_control(uint32_t word, struct hl_instruction *instruction)
{
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        jump(instruction, hl_a64_bit(word, 31) ? HL_FLOW_CALL : HL_FLOW_JUMP,
             hl_a64_signed_field(word, 0, 26));
    } else if ((word & 0xff000000) == 0x54000000) {
        read_conditional_branch(word, instruction);
    } else if ((word & 0x7c000000) == 0x34000000) {
        read_testing_branch(word, instruction);
    } else if ((word & 0xfe000000) == 0xd6000000) {
        read_register_branch(word, instruction);
    } else if ((word & 0xffe0001f) == 0xd4000001) { /* svc */
        instruction->written = HL_REGISTER_BIT(0);
    } else if ((word & 0xff000000) == 0xd4000000) {
        instruction->outline.flow = HL_FLOW_TRAP;
    } else if ((word & 0xfffff01f) == 0xd503201f) {
        read_hint(word, instruction);
    } else if ((word & 0xffc00000) == 0xd5000000) {
        read_system(word, instruction);
    }
    if (instruction->outline.flow == HL_FLOW_CALL)
        instruction->written = LINK;
}
