#include "record/timer/site.h"

#include "code/arrivals.h"
#include "record/timer/planner.h"
#include "sample/data_source.h"

/* Anything outside would have faulted. */
#define LOWEST_ADDRESS UINT64_C(4096)
#define ADDRESS_LIMIT (UINT64_C(1) << 56)

/* A string operand that stays within this distance is taken to be in the cache. */
#define NEARBY (UINT64_C(256) * 1024)

/* One way of arriving, which is open if its condition holds for the sampled flags. */
struct way {
    uint8_t condition;
    struct hl_recipe recipe;
};

struct string_operand {
    struct hl_recipe recipe;
    uint64_t last_address;
};

struct hl_timer_site {
    const struct hl_sampled_registers *sampled;
    bool is_known;
    bool has_other_ways;
    size_t way_count;
    struct way *ways; /* the likeliest first */

    /* If the instruction here is a repeated string instruction. */
    size_t operand_count;
    struct string_operand *operands;
    unsigned turn;
};

/* A comparison and its conditional jump can retire as one, so that the sample follows the jump. */
static bool plan_branch(const struct hl_function *function, const struct hl_arrival *arrival,
                        uint64_t address, struct hl_arena *arena, struct hl_recipe *recipe)
{
    struct hl_instruction comparison;
    if (arrival->condition == HL_UNCONDITIONAL ||
        hl_function_is_target(function, arrival->source) ||
        !hl_function_decode_before(function, arrival->source, &comparison) ||
        comparison.outline.flow != HL_FLOW_NEXT ||
        !(comparison.written & HL_REGISTER_BIT(HL_REGISTER_FLAGS)))
        return true;
    if (comparison.access.op == 0)
        return hl_plan_skidded(function, &comparison, address, arena, recipe);
    return comparison.access.op != HL_OP_LOAD ||
           hl_plan_finished(function, &comparison, address, arena, recipe);
}

static bool plan_way(const struct hl_function *function, const struct hl_arrival *arrival,
                     uint64_t address, struct hl_arena *arena, struct way *way)
{
    struct hl_instruction last;
    *way = (struct way){arrival->condition, {.access.outcome = HL_TIMER_AFTER_JUMP}};
    if (arrival->kind == HL_ARRIVES_BY_BRANCH)
        return plan_branch(function, arrival, address, arena, &way->recipe);
    return arrival->kind != HL_ARRIVES_IN_SEQUENCE ||
           !hl_function_decode(function, arrival->source, &last) ||
           hl_plan_finished(function, &last, address, arena, &way->recipe);
}

static bool add_string_operands(struct hl_timer_site *site,
                                const struct hl_instruction *instruction, struct hl_arena *arena)
{
    site->operand_count = instruction->second_access.op ? 2 : 1;
    site->operands = hl_arena_alloc(arena, 2, sizeof(*site->operands));
    return site->operands &&
           hl_plan_running(&instruction->access, arena, &site->operands[0].recipe) &&
           hl_plan_running(&instruction->second_access, arena, &site->operands[1].recipe);
}

struct hl_timer_site *hl_site_new(const struct hl_function *function, uint64_t address,
                                  struct hl_arena *arena)
{
    struct hl_timer_site *site = hl_arena_alloc(arena, 1, sizeof(*site));
    struct hl_instruction instruction;
    if (!site || !hl_function_decode(function, address, &instruction))
        return site;

    struct hl_arrivals arrivals;
    hl_find_arrivals(function, address, &arrivals);
    site->sampled = function->code->architecture->sampled;
    site->is_known = true;
    site->has_other_ways = arrivals.has_others;
    site->way_count = arrivals.count;
    site->ways = hl_arena_alloc(arena, arrivals.count + 1, sizeof(*site->ways));
    bool done =
        site->ways && (!instruction.repeated || add_string_operands(site, &instruction, arena));
    for (size_t i = 0; done && i < arrivals.count; i++)
        done = plan_way(function, &arrivals.ways[i], address, arena, &site->ways[i]);
    return done ? site : NULL;
}

/* False if the result shows that this access is not the one that ran. */
static bool follow(const struct hl_recipe *recipe, const struct hl_timer_registers *registers,
                   struct hl_timer_access *access)
{
    *access = recipe->access;
    if (access->outcome > HL_TIMER_OBJECT_ONLY)
        return true;
    uint64_t address;
    if (!hl_recipe_evaluate(recipe, registers, &address))
        return follow(recipe->otherwise, registers, access);
    if (recipe->is_thread_local ||
        (address >= HL_MAX(LOWEST_ADDRESS, recipe->least_pointer) && address < ADDRESS_LIMIT)) {
        access->address = address;
        return true;
    }
    /* The end of a list, or a prefetch of nothing. */
    bool is_harmless = access->outcome == HL_TIMER_OBJECT_ONLY || access->op == HL_OP_PREFETCH;
    access->outcome = access->op == HL_OP_PREFETCH ? HL_TIMER_NO_ACCESS : HL_TIMER_OVERWRITTEN;
    return is_harmless;
}

static bool has_moved_far(struct string_operand *operand,
                          const struct hl_timer_registers *registers)
{
    uint64_t address = 0;
    hl_recipe_evaluate(&operand->recipe, registers, &address);
    bool far = address - operand->last_address + NEARBY > 2 * NEARBY;
    operand->last_address = address;
    return far;
}

/* Nothing tells which side of a copy waits. One that stays put does not; else they take turns. */
static const struct hl_recipe *choose_operand(struct hl_timer_site *site,
                                              const struct hl_timer_registers *registers)
{
    if (site->operand_count == 1)
        return &site->operands[0].recipe;
    bool first = has_moved_far(&site->operands[0], registers);
    bool second = has_moved_far(&site->operands[1], registers);
    return &site->operands[first == second ? site->turn++ % 2 : second].recipe;
}

/* Time passes at accesses, so a way that ends in one is the likeliest. */
static int likelihood(const struct hl_timer_access *access)
{
    return access->op == 0 ? 0 : access->flags & HL_TIMER_SKIDDED ? 1 : 2;
}

struct hl_timer_access hl_site_access(struct hl_timer_site *site,
                                      const struct hl_timer_registers *registers,
                                      bool *is_thread_local)
{
    struct hl_timer_access best = {
        .outcome = site->is_known ? HL_TIMER_AFTER_JUMP : HL_TIMER_UNKNOWN_CODE,
    };
    *is_thread_local = false;
    if (site->operand_count > 0 && registers->values[site->sampled->repeat_count] != 0) {
        const struct hl_recipe *recipe = choose_operand(site, registers);
        follow(recipe, registers, &best);
        best.flags |= site->operand_count > 1 ? HL_TIMER_LESS_CERTAIN : 0;
        *is_thread_local = recipe->is_thread_local;
        return best;
    }

    size_t open_ways = site->has_other_ways;
    for (size_t i = 0; i < site->way_count; i++) {
        const struct way *way = &site->ways[i];
        struct hl_timer_access access;
        if (!site->sampled->condition_holds(way->condition, registers->values[HL_REGISTER_FLAGS]) ||
            !follow(&way->recipe, registers, &access))
            continue;
        if (open_ways++ == 0 || likelihood(&access) > likelihood(&best)) {
            best = access;
            *is_thread_local = way->recipe.is_thread_local;
        }
    }
    if (open_ways > 1 && best.op != 0)
        best.flags |= HL_TIMER_LESS_CERTAIN;
    return best;
}
