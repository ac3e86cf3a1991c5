#include "unwind/expression.h"

#include <dwarf.h>

enum { DEEPEST = 16 };

/* The error is sticky, and an empty stack pops 0. */
struct operands {
    uint64_t values[DEEPEST];
    size_t count;
    bool failed;
};

static void push(struct operands *operands, uint64_t value)
{
    operands->failed |= operands->count == DEEPEST;
    if (!operands->failed)
        operands->values[operands->count++] = value;
}

static uint64_t peek(struct operands *operands, uint64_t depth)
{
    operands->failed |= depth >= operands->count;
    return operands->failed ? 0 : operands->values[operands->count - 1 - depth];
}

static uint64_t pop(struct operands *operands)
{
    uint64_t value = peek(operands, 0);
    operands->count -= !operands->failed;
    return value;
}

static bool combine(unsigned atom, uint64_t left, uint64_t right, uint64_t *result)
{
    int order = HL_COMPARE((int64_t)left, (int64_t)right);
    const struct {
        unsigned atom;
        uint64_t result;
    } results[] = {
        {DW_OP_plus, left + right},
        {DW_OP_minus, left - right},
        {DW_OP_mul, left * right},
        {DW_OP_and, left & right},
        {DW_OP_or, left | right},
        {DW_OP_xor, left ^ right},
        {DW_OP_shl, right < 64 ? left << right : 0},
        {DW_OP_shr, right < 64 ? left >> right : 0},
        {DW_OP_eq, order == 0},
        {DW_OP_ne, order != 0},
        {DW_OP_lt, order < 0},
        {DW_OP_le, order <= 0},
        {DW_OP_gt, order > 0},
        {DW_OP_ge, order >= 0},
    };
    for (size_t i = 0; i < HL_COUNT(results); i++) {
        if (results[i].atom == atom) {
            *result = results[i].result;
            return true;
        }
    }
    return false;
}

static void push_register(struct operands *operands, const struct hl_unwind_registers *registers,
                          uint64_t number, uint64_t offset)
{
    uint64_t value = 0;
    operands->failed |= !hl_unwind_register(registers, number, &value);
    push(operands, value + offset);
}

static void execute(const Dwarf_Op *operation, const struct hl_unwind_registers *registers,
                    struct hl_stack_copy *stack, uint64_t cfa, struct operands *operands)
{
    unsigned atom = operation->atom;
    uint64_t value = 0;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        push(operands, atom - DW_OP_lit0);
    } else if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        push(operands, operation->number);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        push_register(operands, registers, atom - DW_OP_breg0, operation->number);
    } else if (atom == DW_OP_bregx || atom == DW_OP_regx) {
        push_register(operands, registers, operation->number,
                      atom == DW_OP_bregx ? operation->number2 : 0);
    } else if (atom == DW_OP_call_frame_cfa) {
        push(operands, cfa);
    } else if (atom == DW_OP_plus_uconst) {
        push(operands, pop(operands) + operation->number);
    } else if (atom == DW_OP_deref) {
        operands->failed |= !hl_stack_word(stack, pop(operands), &value);
        push(operands, value);
    } else if (atom == DW_OP_dup || atom == DW_OP_over) {
        push(operands, peek(operands, atom == DW_OP_over));
    } else if (atom == DW_OP_drop) {
        pop(operands);
    } else if (atom != DW_OP_stack_value && atom != DW_OP_nop) {
        uint64_t right = pop(operands);
        operands->failed |= !combine(atom, pop(operands), right, &value);
        push(operands, value);
    }
}

bool hl_unwind_evaluate(struct hl_dwarf_expression expression,
                        const struct hl_unwind_registers *registers, struct hl_stack_copy *stack,
                        uint64_t cfa, uint64_t *value)
{
    struct operands operands = {0};
    for (size_t i = 0; i < expression.count && !operands.failed; i++)
        execute(&expression.operations[i], registers, stack, cfa, &operands);
    *value = pop(&operands);
    return !operands.failed;
}

bool hl_expression_gives_value(struct hl_dwarf_expression expression)
{
    unsigned last = expression.operations[expression.count - 1].atom;
    return last == DW_OP_stack_value || last == DW_OP_regx;
}
