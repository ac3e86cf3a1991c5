#include "record/timer/recipe.h"

#include "base/compiler.h"

/* So near the stack pointer, memory has long been reused when the recorder gets to a sample. */
enum { RED_ZONE = 128, RECENT_FRAMES = 64 * 1024 };

enum { LARGEST_COMMON_VALUE = UINT16_MAX };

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

static bool reread(const struct hl_timer_registers *registers, uint64_t address, uint64_t size,
                   uint64_t *value)
{
    if (address - registers->stack_address + RED_ZONE < RED_ZONE + RECENT_FRAMES)
        return read_slot(registers, address, size, value);
    return registers->read_memory &&
           registers->read_memory(registers->reader_context, address, size, value);
}

static bool take_step(const struct hl_recipe_step *step, const struct hl_timer_registers *registers,
                      const uint64_t *values, uint64_t *value)
{
    uint64_t left = values[step->left], right = values[step->right], found;
    switch (step->kind) {
    case HL_STEP_CONSTANT:
        *value = step->constant;
        return true;
    case HL_STEP_REGISTER:
        *value = registers->values[step->left];
        return true;
    case HL_STEP_SIGN_EXTEND:
        *value = hl_extend(left, (unsigned)step->constant, true);
        return true;
    case HL_STEP_STACK_SLOT:
        return read_slot(registers, left, step->constant, value);
    case HL_STEP_REREAD:
        return reread(registers, left, step->constant, value);
    case HL_STEP_VERIFY:
        *value = left;
        return reread(registers, left, step->constant, &found) &&
               found == hl_extend(right, 8 * (unsigned)step->constant, false);
    case HL_STEP_VECTOR_EIGHTH:
        *value = registers->vector_bytes / 8;
        return *value != 0;
    default:
        *value = operate(step->operation, left, right);
        return true;
    }
}

bool hl_recipe_evaluate(const struct hl_recipe *recipe, const struct hl_timer_registers *registers,
                        uint64_t *result)
{
    uint64_t values[HL_RECIPE_MOST_STEPS] = {0};
    uint64_t value = 0;
    for (size_t i = 0; i < recipe->step_count; i++) {
        if (!take_step(&recipe->steps[i], registers, values, &value))
            return false;
        values[i] = value;
    }
    *result = value;
    return true;
}

bool hl_recipe_proves_little(const struct hl_recipe *recipe,
                             const struct hl_timer_registers *registers)
{
    const struct hl_recipe_step *last =
        recipe->step_count > 0 ? &recipe->steps[recipe->step_count - 1] : NULL;
    if (!last || last->kind != HL_STEP_VERIFY)
        return false;
    uint64_t loaded = 0;
    hl_recipe_evaluate(&(struct hl_recipe){.steps = recipe->steps, .step_count = last->right + 1U},
                       registers, &loaded);
    loaded = hl_extend(loaded, 8 * (unsigned)last->constant, true);
    return HL_MIN(loaded, -loaded) <= LARGEST_COMMON_VALUE;
}
