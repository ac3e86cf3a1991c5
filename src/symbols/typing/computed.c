#include "symbols/typing/computed.h"

#include <dwarf.h>

#include "symbols/typing/fingerprints.h"

enum { WORD = 8, DEEPEST_STACK = 8 };

static bool read_constant(const Dwarf_Op *operation, uint64_t *constant)
{
    bool is_literal = operation->atom >= DW_OP_lit0 && operation->atom <= DW_OP_lit31;
    *constant = is_literal ? (uint64_t)(operation->atom - DW_OP_lit0) : operation->number;
    return is_literal || operation->atom == DW_OP_addr ||
           (operation->atom >= DW_OP_const1u && operation->atom <= DW_OP_consts);
}

static bool is_step(const Dwarf_Op *next, const Dwarf_Op *end, uint64_t operand, uint8_t atom)
{
    uint64_t constant;
    return end - next >= 2 && read_constant(next, &constant) && constant == operand &&
           next[1].atom == atom;
}

/* Skips a mask, or a pair of shifts, that only extends a number of `bits` bits. */
static const Dwarf_Op *skip_extension(const Dwarf_Op *next, const Dwarf_Op *end, uint64_t bits)
{
    if (is_step(next, end, (UINT64_C(1) << bits) - 1, DW_OP_and))
        return next + 2;
    if (is_step(next, end, 64 - bits, DW_OP_shl) && is_step(next + 2, end, 64 - bits, DW_OP_shra))
        return next + 4;
    return next;
}

static enum hl_code_operation binary_operation(uint8_t atom)
{
    static const uint8_t by_atom[UINT8_MAX + 1] = {
        [DW_OP_plus] = HL_CODE_ADD,
        [DW_OP_minus] = HL_CODE_SUBTRACT,
        [DW_OP_mul] = HL_CODE_MULTIPLY,
        [DW_OP_and] = HL_CODE_AND,
        [DW_OP_or] = HL_CODE_OR,
        [DW_OP_xor] = HL_CODE_XOR,
        [DW_OP_shl] = HL_CODE_SHIFT_LEFT,
        [DW_OP_shr] = HL_CODE_SHIFT_RIGHT,
        [DW_OP_shra] = HL_CODE_SHIFT_RIGHT_SIGNED,
    };
    return (enum hl_code_operation)by_atom[atom];
}

struct stack {
    uint64_t items[DEEPEST_STACK];
    size_t count;
};

static bool push(struct stack *stack, uint64_t item)
{
    if (stack->count == DEEPEST_STACK)
        return false;
    stack->items[stack->count++] = item;
    return true;
}

static bool apply(const struct hl_values *values, const struct hl_places *places,
                  const struct hl_location *computed, const Dwarf_Op *operation,
                  struct stack *stack)
{
    uint8_t atom = operation->atom;
    uint64_t constant;
    if (read_constant(operation, &constant))
        return push(stack, constant);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        return push(stack, hl_fingerprint_of(values, places->terms[atom - DW_OP_breg0]) +
                               operation->number);
    unsigned number;
    if (hl_location_entry_register(computed, operation, &number))
        return push(stack, hl_fingerprint_of(values, values->at_entry.terms[number]));
    if (stack->count == 0)
        return false;
    uint64_t top = stack->items[--stack->count];
    if (atom == DW_OP_plus_uconst)
        return push(stack, top + operation->number);
    if (atom == DW_OP_deref || atom == DW_OP_deref_size)
        return push(stack, hl_fingerprint_load(values->memory_version, top,
                                               atom == DW_OP_deref ? WORD : operation->number));
    if (stack->count == 0 || binary_operation(atom) == HL_CODE_OTHER)
        return false;
    uint64_t below = stack->items[--stack->count];
    return push(stack, hl_fingerprint_operate(binary_operation(atom), below, top));
}

bool hl_fingerprint_of_variable(const struct hl_values *values, const struct hl_places *places,
                                const struct hl_location *computed, uint64_t *result)
{
    const Dwarf_Op *next = computed->operations, *end = next + computed->operation_count;
    bool is_value = end[-1].atom == DW_OP_stack_value;
    end -= is_value;
    struct stack stack = {.count = 0};
    while (next < end) {
        if (!apply(values, places, computed, next, &stack))
            return false;
        bool is_narrow = next->atom == DW_OP_deref_size && next->number < WORD;
        next = skip_extension(next + 1, end, is_narrow ? next->number * 8 : 32);
    }
    if (stack.count != 1)
        return false;
    *result = is_value ? stack.items[0]
                       : hl_fingerprint_load(values->memory_version, stack.items[0], WORD);
    return true;
}
