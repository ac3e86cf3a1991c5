#include "record/timer/recipe.h"

static uint64_t operate(enum hl_code_operation operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case HL_CODE_ADD:
        return left + right;
    case HL_CODE_SUBTRACT:
        return left - right;
    case HL_CODE_MULTIPLY:
        return left * right;
    case HL_CODE_AND:
        return left & right;
    case HL_CODE_OR:
        return left | right;
    case HL_CODE_XOR:
        return left ^ right;
    case HL_CODE_SHIFT_LEFT:
        return left << right % 64;
    case HL_CODE_SHIFT_RIGHT:
        return left >> right % 64;
    case HL_CODE_SHIFT_RIGHT_SIGNED:
        return hl_extend(left >> right % 64, 64 - (unsigned)(right % 64), true);
    default:
        return left;
    }
}

static bool read_slot(const struct hl_timer_registers *registers, uint64_t address, uint64_t size,
                      uint64_t *value)
{
    uint64_t offset = address - registers->stack_address;
    if (offset > registers->stack_size || size > registers->stack_size - offset)
        return false;
    for (*value = 0; size > 0; size--)
        *value = *value << 8 | registers->stack[offset + size - 1];
    return true;
}

bool hl_recipe_evaluate(const struct hl_recipe *recipe, const struct hl_timer_registers *registers,
                        uint64_t *result)
{
    uint64_t values[HL_RECIPE_MOST_STEPS] = {0};
    uint64_t value = 0;
    for (size_t i = 0; i < recipe->step_count; i++) {
        const struct hl_recipe_step *step = &recipe->steps[i];
        if (step->kind == HL_STEP_CONSTANT)
            value = step->constant;
        else if (step->kind == HL_STEP_REGISTER)
            value = registers->values[step->left];
        else if (step->kind == HL_STEP_SIGN_EXTEND)
            value = hl_extend(values[step->left], (unsigned)step->constant, true);
        else if (step->kind == HL_STEP_OPERATION)
            value = operate(step->operation, values[step->left], values[step->right]);
        else if (step->kind == HL_STEP_VECTOR_EIGHTH
                     ? (value = registers->vector_bytes / 8) == 0
                     : !read_slot(registers, values[step->left], step->constant, &value))
            return false;
        values[i] = value;
    }
    *result = value;
    return true;
}
