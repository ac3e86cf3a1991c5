#include "record/timer/rewind.h"

#include <string.h>

#include "sample/data_source.h"

#define MOST_EFFORT 500

/* Positions lie between instructions: position N is just before block[N]. */
static int value_at(struct hl_rewind *rewind, unsigned number, size_t position);

void hl_rewind_begin(struct hl_rewind *rewind, const struct hl_function *function,
                     const struct hl_path *path, uint64_t sampled_address)
{
    *rewind = (struct hl_rewind){.architecture = function->code->architecture,
                                 .sampled_address = sampled_address};
    struct hl_instruction *block = rewind->block;
    size_t first = HL_REWIND_MOST_INSTRUCTIONS;
    for (size_t i = 0; i < path->count; i++)
        block[--first] = path->instructions[i];
    while (path->count > 0 && first > 0 && !hl_function_is_target(function, block[first].address) &&
           hl_function_decode_before(function, block[first].address, &block[first - 1]) &&
           block[first - 1].outline.flow <= HL_FLOW_BRANCH)
        first--;
    rewind->count = HL_REWIND_MOST_INSTRUCTIONS - first;
    rewind->access = rewind->count - path->count;
    memmove(block, block + first, rewind->count * sizeof(*block));
}

static int add_step(struct hl_rewind *rewind, struct hl_recipe_step step)
{
    if (rewind->step_count == HL_RECIPE_MOST_STEPS)
        return HL_NO_RECIPE_STEP;
    rewind->steps[rewind->step_count] = step;
    return (int)rewind->step_count++;
}

int hl_rewind_constant(struct hl_rewind *rewind, uint64_t value)
{
    return add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_CONSTANT, .constant = value});
}

int hl_rewind_sampled(struct hl_rewind *rewind, unsigned number)
{
    return add_step(rewind,
                    (struct hl_recipe_step){.kind = HL_STEP_REGISTER, .left = (uint8_t)number});
}

int hl_rewind_operate(struct hl_rewind *rewind, enum hl_code_operation operation, int left,
                      int right)
{
    if (left == HL_NO_RECIPE_STEP || right == HL_NO_RECIPE_STEP)
        return HL_NO_RECIPE_STEP;
    return add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_OPERATION,
                                                    .operation = (uint8_t)operation,
                                                    .left = (uint8_t)left,
                                                    .right = (uint8_t)right});
}

static int with_constant(struct hl_rewind *rewind, enum hl_code_operation operation, int left,
                         uint64_t right)
{
    if (left == HL_NO_RECIPE_STEP || right == (operation == HL_CODE_MULTIPLY ? 1 : 0))
        return left;
    return hl_rewind_operate(rewind, operation, left, hl_rewind_constant(rewind, right));
}

static int extend(struct hl_rewind *rewind, int step, unsigned bits, bool is_signed)
{
    if (step == HL_NO_RECIPE_STEP || bits >= 64)
        return step;
    if (!is_signed)
        return with_constant(rewind, HL_CODE_AND, step, (UINT64_C(1) << bits) - 1);
    return add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_SIGN_EXTEND,
                                                    .left = (uint8_t)step,
                                                    .constant = bits});
}

static int address_at(struct hl_rewind *rewind, const struct hl_memory_operand *memory,
                      size_t position)
{
    uint64_t displacement = (uint64_t)memory->displacement;
    int sum;
    if (memory->base == HL_NO_REGISTER)
        sum = hl_rewind_constant(rewind, displacement);
    else if (memory->base == HL_REGISTER_IP)
        sum = with_constant(rewind, HL_CODE_ADD, hl_rewind_sampled(rewind, HL_REGISTER_IP),
                            displacement - rewind->sampled_address);
    else
        sum = with_constant(rewind, HL_CODE_ADD, value_at(rewind, memory->base, position),
                            displacement);

    if (memory->index != HL_NO_REGISTER && sum != HL_NO_RECIPE_STEP) {
        int index = extend(rewind, value_at(rewind, memory->index, position),
                           memory->extension == HL_INDEX_WHOLE ? 64 : 32,
                           memory->extension == HL_INDEX_SIGNED_32);
        sum = hl_rewind_operate(rewind, HL_CODE_ADD, sum,
                                with_constant(rewind, HL_CODE_MULTIPLY, index, memory->scale));
    }
    if (memory->vector_eighths != 0) {
        int eighth = add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_VECTOR_EIGHTH});
        sum = hl_rewind_operate(
            rewind, HL_CODE_ADD, sum,
            with_constant(rewind, HL_CODE_MULTIPLY, eighth, (uint64_t)memory->vector_eighths));
    }
    return extend(rewind, sum, memory->narrow ? 32 : 64, false);
}

static bool is_stack_slot(const struct hl_rewind *rewind, const struct hl_memory_operand *memory)
{
    return (memory->base == rewind->architecture->frame_pointer ||
            memory->base == rewind->architecture->stack_pointer) &&
           memory->index == HL_NO_REGISTER && !memory->is_thread_local && !memory->incalculable;
}

static bool may_overlap(const struct hl_rewind *rewind, const struct hl_memory_access *slot,
                        const struct hl_memory_access *store)
{
    int64_t distance = store->memory.displacement - slot->memory.displacement;
    return !is_stack_slot(rewind, &store->memory) || store->memory.base != slot->memory.base ||
           store->size == 0 || (distance < slot->size && -distance < store->size);
}

/* The slot that block[position] read still has its value, unless a later store may have hit it. */
static int slot_at(struct hl_rewind *rewind, size_t position)
{
    const struct hl_memory_access *slot = &rewind->block[position].access;
    if (!rewind->may_read_stack || !is_stack_slot(rewind, &slot->memory) || slot->size == 0 ||
        slot->size > sizeof(uint64_t))
        return HL_NO_RECIPE_STEP;
    for (size_t i = position; i < rewind->count; i++) {
        const struct hl_instruction *later = &rewind->block[i];
        if (later->is_string || later->written & HL_REGISTER_BIT(slot->memory.base) ||
            (later->access.op & HL_OP_STORE && may_overlap(rewind, slot, &later->access)))
            return HL_NO_RECIPE_STEP;
    }
    int address = address_at(rewind, &slot->memory, position);
    return address == HL_NO_RECIPE_STEP
               ? address
               : add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_STACK_SLOT,
                                                          .left = (uint8_t)address,
                                                          .constant = slot->size});
}

static bool can_be_reread(const struct hl_instruction *instruction)
{
    const struct hl_memory_access *access = &instruction->access;
    return access->op == HL_OP_LOAD && access->size > 0 && access->size <= sizeof(uint64_t) &&
           !access->memory.is_thread_local && !access->memory.incalculable &&
           !instruction->is_string && instruction->paired.kind == HL_OPERAND_OTHER;
}

static bool is_stored_later(const struct hl_rewind *rewind, size_t position)
{
    for (size_t i = position; i < rewind->count; i++) {
        const struct hl_memory_access *later = &rewind->block[i].access;
        if (later->op & HL_OP_STORE &&
            hl_same_memory(&later->memory, &rewind->block[position].access.memory))
            return true;
    }
    return false;
}

static int memory_at(struct hl_rewind *rewind, size_t position)
{
    const struct hl_memory_access *access = &rewind->block[position].access;
    if (!rewind->may_reread)
        return slot_at(rewind, position);
    int address = can_be_reread(&rewind->block[position]) && !is_stored_later(rewind, position)
                      ? address_at(rewind, &access->memory, position)
                      : HL_NO_RECIPE_STEP;
    return address == HL_NO_RECIPE_STEP
               ? address
               : add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_REREAD,
                                                          .left = (uint8_t)address,
                                                          .constant = access->size});
}

static int operand_at(struct hl_rewind *rewind, const struct hl_operand *operand, size_t position,
                      bool is_signed)
{
    if (operand->kind == HL_OPERAND_CONSTANT)
        return hl_rewind_constant(rewind, operand->constant);
    if (operand->kind == HL_OPERAND_MEMORY)
        return extend(rewind, memory_at(rewind, position), operand->bits, is_signed);
    if (operand->kind != HL_OPERAND_REGISTER)
        return HL_NO_RECIPE_STEP;
    return extend(rewind, value_at(rewind, operand->number, position), operand->bits, is_signed);
}

static int compound_result(struct hl_rewind *rewind, size_t position)
{
    const struct hl_instruction *instruction = &rewind->block[position];
    bool is_signed = instruction->compound.is_signed;
    int left = operand_at(rewind, &instruction->left, position, false);
    int right = operand_at(rewind, &instruction->right, position, is_signed);
    int third = operand_at(rewind, &instruction->compound.third, position, is_signed);
    return hl_rewind_operate(rewind, instruction->compound.outer, left,
                             hl_rewind_operate(rewind, instruction->compound.inner, right, third));
}

/* Runs block[position] again. */
static int result_of(struct hl_rewind *rewind, size_t position)
{
    const struct hl_instruction *instruction = &rewind->block[position];
    enum hl_code_operation operation = instruction->operation;
    if (operation == HL_CODE_ADDRESS_OF)
        return address_at(rewind, &instruction->access.memory, position);
    if (operation == HL_CODE_COMPOUND)
        return compound_result(rewind, position);
    if (hl_instruction_clears(instruction))
        return hl_rewind_constant(rewind, 0);

    bool is_signed = operation == HL_CODE_MOVE_SIGNED || operation == HL_CODE_SHIFT_RIGHT_SIGNED;
    int left = operand_at(rewind, &instruction->left, position, is_signed);
    if (operation <= HL_CODE_MOVE_SIGNED || left == HL_NO_RECIPE_STEP)
        return left;
    int right = operand_at(rewind, &instruction->right, position, false);
    if (operation >= HL_CODE_SHIFT_LEFT && instruction->result.bits == 32)
        right = with_constant(rewind, HL_CODE_AND, right, 31);
    return hl_rewind_operate(rewind, operation, left, right);
}

static int value_after(struct hl_rewind *rewind, unsigned number, size_t writer)
{
    const struct hl_instruction *instruction = &rewind->block[writer];
    if (instruction->copy.to == number && instruction->access.op &&
        instruction->access.memory.base == number && !instruction->access.is_implicit)
        return with_constant(rewind, HL_CODE_ADD, value_at(rewind, number, writer),
                             (uint64_t)instruction->copy.offset);
    /* Writing 32 bits clears the rest; writing fewer would keep them. */
    const struct hl_operand *result = &instruction->result;
    if (result->kind != HL_OPERAND_REGISTER || result->number != number || result->bits < 32 ||
        (instruction->operation >= HL_CODE_SELECT && instruction->operation != HL_CODE_COMPOUND))
        return HL_NO_RECIPE_STEP;
    return extend(rewind, result_of(rewind, writer), result->bits, false);
}

/* The register keeps one value from position `first` until block[last] overwrites it. */
static int lost_value(struct hl_rewind *rewind, unsigned number, size_t first, size_t last)
{
    size_t step_count = rewind->step_count;
    for (size_t i = first; i <= last; i++) {
        const struct hl_instruction *instruction = &rewind->block[i];
        if (instruction->copy.from != number)
            continue;
        int step =
            with_constant(rewind, HL_CODE_SUBTRACT, value_at(rewind, instruction->copy.to, i + 1),
                          (uint64_t)instruction->copy.offset);
        if (step != HL_NO_RECIPE_STEP) {
            rewind->recomputed |= i < rewind->access;
            return step;
        }
        rewind->step_count = step_count;
    }
    rewind->recomputed = true;
    return first > 0 ? value_after(rewind, number, first - 1) : HL_NO_RECIPE_STEP;
}

static int value_ahead(struct hl_rewind *rewind, unsigned number, size_t position)
{
    while (position > 0 && !(rewind->block[position - 1].written & HL_REGISTER_BIT(number)))
        position--;
    if (position == 0)
        return hl_rewind_sampled(rewind, number);
    return ++rewind->effort > MOST_EFFORT ? HL_NO_RECIPE_STEP
                                          : value_after(rewind, number, position - 1);
}

static int value_at(struct hl_rewind *rewind, unsigned number, size_t position)
{
    if (rewind->runs_ahead)
        return value_ahead(rewind, number, position);
    hl_register_set bit = HL_REGISTER_BIT(number);
    size_t last = position;
    while (last < rewind->count && !(rewind->block[last].written & bit))
        last++;
    if (last == rewind->count)
        return hl_rewind_sampled(rewind, number);
    if (rewind->sought[last] & bit || ++rewind->effort > MOST_EFFORT)
        return HL_NO_RECIPE_STEP;

    size_t first = position;
    while (first > 0 && !(rewind->block[first - 1].written & bit))
        first--;
    rewind->sought[last] |= bit;
    int step = lost_value(rewind, number, first, last);
    rewind->sought[last] &= ~bit;
    return step;
}

bool hl_rewind_address(struct hl_rewind *rewind, const struct hl_memory_operand *memory)
{
    rewind->step_count = 0;
    rewind->effort = 0;
    rewind->recomputed = false;
    return address_at(rewind, memory, rewind->access) != HL_NO_RECIPE_STEP;
}

bool hl_rewind_reread_address(struct hl_rewind *rewind)
{
    const struct hl_instruction *load = &rewind->block[rewind->access];
    if (!can_be_reread(load) || load->result.kind != HL_OPERAND_REGISTER ||
        load->result.bits < 8 * load->access.size ||
        (load->operation != HL_CODE_MOVE && load->operation != HL_CODE_MOVE_SIGNED))
        return false;
    rewind->step_count = 0;
    rewind->effort = 0;
    int loaded = value_at(rewind, load->result.number, rewind->access + 1);
    rewind->may_reread = true;
    int address = address_at(rewind, &load->access.memory, rewind->access);
    rewind->may_reread = false;
    return loaded != HL_NO_RECIPE_STEP && address != HL_NO_RECIPE_STEP &&
           add_step(rewind, (struct hl_recipe_step){.kind = HL_STEP_VERIFY,
                                                    .left = (uint8_t)address,
                                                    .right = (uint8_t)loaded,
                                                    .constant = load->access.size}) !=
               HL_NO_RECIPE_STEP;
}

bool hl_rewind_next_address(struct hl_rewind *rewind, const struct hl_memory_operand *memory)
{
    rewind->step_count = 0;
    rewind->runs_ahead = true;
    return address_at(rewind, memory, rewind->count) != HL_NO_RECIPE_STEP;
}
