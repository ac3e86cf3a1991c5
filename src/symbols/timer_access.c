#include "symbols/timer_access.h"

#include "code/arrivals.h"
#include "symbols/code.h"

/* The rules in this file are those of the recorder that wrote version 1, and must not change. */
enum { LONGEST_SKID = 4 };

static bool is_like(const struct hl_memory_access *made, const struct hl_timer_access *stored)
{
    /* A load that began an update was stored as both. */
    bool is_update = made->op == HL_OP_LOAD && stored->op == (HL_OP_LOAD | HL_OP_STORE);
    return (made->op == stored->op || is_update) && made->size == stored->size;
}

static bool step_back(const struct hl_function *function, struct hl_instruction *instruction)
{
    return !hl_function_is_target(function, instruction->address) &&
           hl_function_decode_before(function, instruction->address, instruction) &&
           instruction->outline.flow == HL_FLOW_NEXT;
}

/* The instruction that a way was charged to, if it was charged as `stored` says. */
static bool find_charged(const struct hl_function *function, const struct hl_arrival *way,
                         const struct hl_timer_access *stored, struct hl_instruction *found)
{
    if (way->kind > HL_ARRIVES_BY_BRANCH || !hl_function_decode(function, way->source, found))
        return false;
    if (way->kind == HL_ARRIVES_BY_BRANCH &&
        (way->condition == HL_UNCONDITIONAL || !step_back(function, found) ||
         !(found->written & HL_REGISTER_BIT(HL_REGISTER_FLAGS)) || found->access.op & HL_OP_STORE))
        return false;

    unsigned skid = 0;
    for (; found->access.op == 0; skid++) {
        if (skid == LONGEST_SKID || found->cost == HL_COST_MAY_BE_SLOW ||
            !step_back(function, found))
            return false;
    }
    return (skid > 0) == ((stored->flags & HL_TIMER_SKIDDED) != 0) &&
           is_like(&found->access, stored) && found->locked == stored->locked;
}

static bool is_running_string(const struct hl_instruction *instruction,
                              const struct hl_timer_access *stored)
{
    return instruction->repeated && !(stored->flags & HL_TIMER_SKIDDED) &&
           (is_like(&instruction->access, stored) || is_like(&instruction->second_access, stored));
}

/*
 * The flags were not stored. Of several open ways the recorder took the first, and marked the
 * sample as less certain; so without that mark, a way that is always open was the only one.
 */
bool hl_object_access_before(struct hl_object *object, uint64_t address,
                             const struct hl_timer_access *access, uint64_t *access_address)
{
    const struct hl_function *function = access->op ? hl_object_function_at(object, address) : NULL;
    struct hl_instruction instruction;
    if (!function || !hl_function_decode(function, address, &instruction))
        return false;
    *access_address = address;
    if (is_running_string(&instruction, access))
        return true;

    struct hl_arrivals arrivals;
    size_t fitting = 0;
    hl_find_arrivals(function, address, &arrivals);
    for (size_t i = 0; i < arrivals.count; i++) {
        const struct hl_arrival *way = &arrivals.ways[i];
        if (!find_charged(function, way, access, &instruction))
            continue;
        *access_address = instruction.address;
        if (access->flags & HL_TIMER_LESS_CERTAIN || way->condition == HL_UNCONDITIONAL)
            return true;
        fitting++;
    }
    return fitting == 1;
}
