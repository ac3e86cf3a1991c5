#include "code/instruction.h"

#include "base/array.h"

static const struct hl_memory_operand no_memory = {.base = HL_NO_REGISTER, .index = HL_NO_REGISTER};

struct hl_instruction hl_instruction_blank(uint64_t address)
{
    return (struct hl_instruction){
        .address = address,
        .outline.condition = HL_UNCONDITIONAL,
        .copy = {HL_NO_REGISTER, HL_NO_REGISTER, 0},
        .access.memory = no_memory,
        .second_access.memory = no_memory,
    };
}

static bool add_term(struct hl_memory_operand *sum, const struct hl_operand *term, unsigned bits)
{
    if (term->kind == HL_OPERAND_CONSTANT) {
        sum->displacement = (int64_t)((uint64_t)sum->displacement + term->constant);
        return true;
    }
    if (term->kind != HL_OPERAND_REGISTER || term->bits != bits)
        return false;
    if (sum->base == HL_NO_REGISTER) {
        sum->base = term->number;
    } else {
        sum->index = term->number;
        sum->scale = 1;
    }
    return true;
}

static bool scale_term(struct hl_memory_operand *sum, const struct hl_operand *term, uint64_t scale)
{
    sum->index = term->number;
    sum->scale = (uint32_t)scale;
    return term->kind == HL_OPERAND_REGISTER && scale > 0 && scale <= UINT32_MAX;
}

bool hl_instruction_sum(const struct hl_instruction *instruction, struct hl_memory_operand *sum)
{
    const struct hl_operand *left = &instruction->left;
    const struct hl_operand *right = &instruction->right;
    bool by_constant = right->kind == HL_OPERAND_CONSTANT;
    unsigned bits = instruction->result.bits;
    if (instruction->result.kind != HL_OPERAND_REGISTER || bits < 32)
        return false;

    *sum = instruction->operation == HL_CODE_ADDRESS_OF ? instruction->access.memory : no_memory;
    sum->narrow |= bits == 32;
    switch (instruction->operation) {
    case HL_CODE_ADDRESS_OF:
        return true;
    case HL_CODE_MOVE:
        return add_term(sum, left, bits);
    case HL_CODE_ADD:
        return add_term(sum, left, bits) && add_term(sum, right, bits);
    case HL_CODE_SUBTRACT:
        sum->displacement = (int64_t)-right->constant;
        return by_constant && add_term(sum, left, bits);
    case HL_CODE_MULTIPLY:
        return by_constant && scale_term(sum, left, right->constant);
    case HL_CODE_SHIFT_LEFT:
        return by_constant && right->constant < 32 &&
               scale_term(sum, left, UINT64_C(1) << right->constant);
    default:
        return false;
    }
}

/* What the inner operation multiplies by, if an address can; otherwise 0. */
static uint32_t inner_scale(const struct hl_instruction *instruction)
{
    const struct hl_operand *third = &instruction->compound.third;
    if (third->kind != HL_OPERAND_CONSTANT)
        return 0;
    if (instruction->compound.inner == HL_CODE_SHIFT_LEFT)
        return third->constant < 32 ? 1U << third->constant : 0;
    return instruction->compound.inner == HL_CODE_MULTIPLY && third->constant <= UINT32_MAX
               ? (uint32_t)third->constant
               : 0;
}

void hl_instruction_simplify(struct hl_instruction *instruction)
{
    const struct hl_operand left = instruction->left, right = instruction->right, none = {0};
    if (instruction->operation != HL_CODE_COMPOUND || instruction->compound.outer != HL_CODE_ADD ||
        right.kind != HL_OPERAND_REGISTER || right.bits < 32)
        return;
    bool has_base = left.kind == HL_OPERAND_REGISTER;
    bool is_extended = right.bits < instruction->result.bits;
    if (!has_base && left.constant == 0 && !is_extended) {
        instruction->operation = instruction->compound.inner;
        instruction->left = right;
        instruction->right = instruction->compound.third;
    } else if (inner_scale(instruction) > 0) {
        instruction->operation = HL_CODE_ADDRESS_OF;
        instruction->left = instruction->right = none;
        instruction->access.memory = (struct hl_memory_operand){
            has_base ? 0 : (int64_t)left.constant, inner_scale(instruction),
            has_base ? left.number : HL_NO_REGISTER, right.number,
            !is_extended                      ? HL_INDEX_WHOLE
            : instruction->compound.is_signed ? HL_INDEX_SIGNED_32
                                              : HL_INDEX_UNSIGNED_32};
    }
}

void hl_instruction_find_copy(struct hl_instruction *instruction)
{
    struct hl_memory_operand sum;
    if (hl_instruction_sum(instruction, &sum) && sum.base < HL_GENERAL_REGISTERS &&
        sum.index == HL_NO_REGISTER && !sum.narrow) {
        instruction->copy.from = sum.base;
        instruction->copy.to = instruction->result.number;
        instruction->copy.offset = sum.displacement;
    }
}

const struct hl_instruction *hl_instruction_find(const struct hl_instruction *all, size_t count,
                                                 uint64_t address)
{
    size_t found = hl_partition_point(at, count, all[at].address < address);
    return found < count && all[found].address == address ? &all[found] : NULL;
}
