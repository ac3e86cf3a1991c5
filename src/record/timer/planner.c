#include "record/timer/planner.h"

#include <string.h>

#include "record/timer/lookahead.h"
#include "record/timer/update.h"
#include "sample/data_source.h"

/* Of two registers that are simply added, only one this large is surely the pointer. */
#define LEAST_SURE_POINTER (UINT64_C(1) << 32)

enum { LARGEST_LINK_ARRAY = 1 << 20 };

static bool is_calculable(const struct hl_memory_operand *memory)
{
    return !memory->incalculable || memory->vector_eighths != 0;
}

static struct hl_recipe recipe_for(const struct hl_memory_access *access, bool locked)
{
    return (struct hl_recipe){
        .access = {.op = access->op, .size = access->size, .locked = locked, .has_access_ip = true},
        .is_thread_local = access->memory.is_thread_local,
    };
}

static struct hl_recipe recipe_in_block(const struct hl_function *function,
                                        const struct hl_rewind *rewind)
{
    const struct hl_instruction *instruction = &rewind->block[rewind->access];
    struct hl_recipe recipe = recipe_for(&instruction->access, instruction->locked);
    recipe.access.access_distance = (int32_t)(rewind->sampled_address - instruction->address);
    /* Stores retire without waiting, so the load takes the samples of the whole update. */
    if (recipe.access.op == HL_OP_LOAD && hl_is_stored_back(function, rewind))
        recipe.access.op |= HL_OP_STORE;
    return recipe;
}

static bool keep_steps(struct hl_recipe *recipe, const struct hl_recipe_step *steps, size_t count,
                       struct hl_arena *arena)
{
    recipe->steps = hl_arena_copy(arena, steps, count * sizeof(*steps));
    recipe->step_count = count;
    return recipe->steps != NULL;
}

/* A string instruction has moved its pointer on by one element, up or down as a flag says. */
static void plan_string(struct hl_rewind *rewind, const struct hl_memory_access *access)
{
    int flags = hl_rewind_sampled(rewind, HL_REGISTER_FLAGS);
    int down = hl_rewind_operate(
        rewind, HL_CODE_SHIFT_RIGHT, flags,
        hl_rewind_constant(rewind, rewind->architecture->sampled->direction_flag - 1U));
    int two = hl_rewind_operate(rewind, HL_CODE_AND, down, hl_rewind_constant(rewind, 2));
    int way_back = hl_rewind_operate(rewind, HL_CODE_SUBTRACT, two, hl_rewind_constant(rewind, 1));
    int offset = hl_rewind_operate(rewind, HL_CODE_MULTIPLY, way_back,
                                   hl_rewind_constant(rewind, access->size));
    hl_rewind_operate(rewind, HL_CODE_ADD, offset, hl_rewind_sampled(rewind, access->memory.base));
}

/* With its index gone, an element is still known to be of the array that the rest points to. */
static bool plan_array(struct hl_rewind *rewind, const struct hl_function *function,
                       const struct hl_memory_operand *memory, struct hl_recipe *recipe)
{
    struct hl_memory_operand rest = *memory;
    rest.index = HL_NO_REGISTER;
    uint64_t displacement = (uint64_t)memory->displacement;
    if (hl_range_holds(function->code->fixed, displacement)) {
        /* The second element, since for array[i - 1] the first is the end of another variable. */
        rest.base = HL_NO_REGISTER;
        rest.displacement += memory->index != HL_NO_REGISTER ? memory->scale : 0;
        return hl_rewind_address(rewind, &rest);
    }
    if (memory->index == HL_NO_REGISTER)
        return false;
    if (memory->is_thread_local)
        return memory->scale > 1 && hl_rewind_address(rewind, &rest);

    /* In array[i - 1], the displacement would lead out of the array. */
    rest.displacement = HL_MAX(memory->displacement, 0);
    if (memory->scale > 1)
        return memory->base != HL_NO_REGISTER && hl_rewind_address(rewind, &rest);
    recipe->least_pointer = LEAST_SURE_POINTER;
    if (memory->base != HL_NO_REGISTER && hl_rewind_address(rewind, &rest))
        return true;
    rest.base = memory->index;
    return hl_rewind_address(rewind, &rest);
}

static bool plan_ahead(struct hl_rewind *rewind, struct hl_rewind *ahead,
                       const struct hl_memory_operand *memory)
{
    if (!hl_rewind_next_address(ahead, memory))
        return false;
    memcpy(rewind->steps, ahead->steps, sizeof(ahead->steps));
    rewind->step_count = ahead->step_count;
    rewind->recomputed = false;
    return true;
}

/* The next element that a loop will read is as good as any for telling how much of it is in use. */
static bool plan_next_turn(struct hl_rewind *rewind, const struct hl_function *function,
                           const struct hl_instruction *load)
{
    struct hl_rewind ahead = {rewind->architecture, .count = HL_REWIND_MOST_INSTRUCTIONS,
                              .sampled_address = rewind->sampled_address};
    return hl_find_next_turn(function, load, rewind->sampled_address, ahead.block, &ahead.count) &&
           plan_ahead(rewind, &ahead, &load->access.memory);
}

/* The link's place in the next node, so that the field is still the right one. */
static bool plan_next_node(struct hl_rewind *rewind, const struct hl_function *function,
                           const struct hl_instruction *load, struct hl_recipe *recipe)
{
    struct hl_memory_operand link = load->access.memory;
    link.base = load->result.number;
    if (link.index == link.base || !hl_is_pointer_chase(function, load))
        return false;
    recipe->least_pointer = (uint64_t)HL_MAX(link.displacement, 0) +
                            (link.index == HL_NO_REGISTER ? 1 : LARGEST_LINK_ARRAY);
    return plan_ahead(rewind, &(struct hl_rewind){rewind->architecture}, &link);
}

static enum hl_timer_outcome plan_address(struct hl_rewind *rewind,
                                          const struct hl_function *function,
                                          const struct hl_instruction *instruction,
                                          struct hl_recipe *recipe)
{
    const struct hl_memory_operand *memory = &instruction->access.memory;
    if (!is_calculable(memory) || (instruction->is_string && memory->narrow))
        return HL_TIMER_UNSUPPORTED;
    if (instruction->is_string) {
        /* It may have had nothing to repeat, or have waited for its other operand. */
        if (instruction->repeated || instruction->second_access.op)
            recipe->access.flags |= HL_TIMER_LESS_CERTAIN;
        plan_string(rewind, &instruction->access);
        return HL_TIMER_ADDRESS;
    }
    if (hl_rewind_address(rewind, memory))
        return HL_TIMER_ADDRESS;
    if (plan_next_turn(rewind, function, instruction) ||
        plan_array(rewind, function, memory, recipe) ||
        plan_next_node(rewind, function, instruction, recipe))
        return HL_TIMER_OBJECT_ONLY;
    return HL_TIMER_OVERWRITTEN;
}

/* Makes the rewind's steps the first choice, and the recipe so far their fallback. */
static bool prefer_steps(const struct hl_rewind *rewind, struct hl_arena *arena,
                         struct hl_recipe *recipe)
{
    recipe->otherwise = hl_arena_copy(arena, recipe, sizeof(*recipe));
    recipe->access.outcome = HL_TIMER_ADDRESS;
    recipe->access.flags |= HL_TIMER_RECOMPUTED;
    recipe->least_pointer = 0;
    return recipe->otherwise && keep_steps(recipe, rewind->steps, rewind->step_count, arena);
}

/* These two leave the recipe as it is if they would not help. */
static bool plan_from_memory(struct hl_rewind *rewind, struct hl_arena *arena,
                             struct hl_recipe *recipe)
{
    return !hl_rewind_reread_address(rewind) || prefer_steps(rewind, arena, recipe);
}

static bool plan_from_stack(struct hl_rewind *rewind, const struct hl_memory_operand *memory,
                            struct hl_arena *arena, struct hl_recipe *recipe)
{
    rewind->may_read_stack = true;
    return !hl_rewind_address(rewind, memory) || prefer_steps(rewind, arena, recipe);
}

bool hl_plan_finished(const struct hl_function *function, struct hl_rewind *rewind,
                      struct hl_arena *arena, struct hl_recipe *recipe)
{
    const struct hl_instruction *instruction = &rewind->block[rewind->access];
    *recipe = recipe_in_block(function, rewind);
    recipe->access.outcome = plan_address(rewind, function, instruction, recipe);
    if (recipe->access.outcome <= HL_TIMER_OBJECT_ONLY) {
        recipe->access.flags |= rewind->recomputed ? HL_TIMER_RECOMPUTED : 0;
        if (!keep_steps(recipe, rewind->steps, rewind->step_count, arena))
            return false;
    }
    return (recipe->access.outcome != HL_TIMER_OBJECT_ONLY &&
            recipe->access.outcome != HL_TIMER_OVERWRITTEN) ||
           (plan_from_memory(rewind, arena, recipe) &&
            plan_from_stack(rewind, &instruction->access.memory, arena, recipe));
}

bool hl_plan_skidded(const struct hl_function *function, struct hl_rewind *rewind,
                     struct hl_arena *arena, struct hl_recipe *recipe)
{
    *recipe = recipe_in_block(function, rewind);
    recipe->access.flags = HL_TIMER_SKIDDED;
    if (!hl_rewind_address(rewind, &rewind->block[rewind->access].access.memory)) {
        recipe->access.outcome = HL_TIMER_OVERWRITTEN;
        return plan_from_memory(rewind, arena, recipe);
    }
    recipe->access.flags |= rewind->recomputed ? HL_TIMER_RECOMPUTED : 0;
    return keep_steps(recipe, rewind->steps, rewind->step_count, arena);
}

bool hl_plan_pending(const struct hl_function *function, const struct hl_instruction *instruction,
                     const struct hl_memory_access *access, struct hl_arena *arena,
                     struct hl_recipe *recipe)
{
    *recipe = recipe_for(access, instruction->locked);
    if (!is_calculable(&access->memory)) {
        recipe->access.outcome = HL_TIMER_UNSUPPORTED;
        return true;
    }
    struct hl_rewind rewind;
    hl_rewind_begin(&rewind, function, &(struct hl_path){0}, instruction->address);
    hl_rewind_next_address(&rewind, &access->memory);
    return keep_steps(recipe, rewind.steps, rewind.step_count, arena);
}

bool hl_plan_stalled(const struct hl_function *function, const struct hl_instruction *instruction,
                     struct hl_arena *arena, struct hl_recipe *recipe)
{
    if (!hl_plan_pending(function, instruction, &instruction->access, arena, recipe))
        return false;
    struct hl_rewind rewind;
    hl_rewind_begin(&rewind, function, &(struct hl_path){HL_PATH_ACCESS, 1, {*instruction}},
                    instruction->address);
    recipe->access.op = recipe_in_block(function, &rewind).access.op;
    return true;
}
