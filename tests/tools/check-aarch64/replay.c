#include "replay.h"

#include <inttypes.h>

#include "base/map.h"
#include "record/timer/rewind.h"
#include "record/timer/site.h"
#include "symbols/code.h"

enum { MOST_REPORTS = 20, VECTOR_BYTES = 32 };

struct run {
    struct hl_object *object;
    struct hl_map sites;
    struct hl_arena arena;
    uint64_t steps, computed, accesses, found, object_only, misplaced, mistakes;
};

/* Words are NAME=VALUE, and the flags come last. */
static bool read_state(FILE *log, struct hl_timer_registers *state)
{
    for (char line[256]; fgets(line, sizeof(line), log);) {
        for (char *equals = line; (equals = strchr(equals, '=')); equals++) {
            uint64_t value = strtoull(equals + 1, NULL, 16);
            if (equals[-1] == 'E') {
                state->values[HL_REGISTER_FLAGS] = value >> 28;
                return true;
            }
            unsigned long number = equals[-1] == 'C'   ? HL_REGISTER_IP
                                   : equals[-1] == 'P' ? HL_GENERAL_REGISTERS - 1
                                                       : strtoul(equals - 2, NULL, 10);
            state->values[number % HL_NO_REGISTER] = value;
        }
    }
    return false;
}

static void expect(struct run *run, bool holds, const char *what, uint64_t address)
{
    if (!holds && run->mistakes++ < MOST_REPORTS)
        fprintf(stderr, "%" PRIx64 ": wrong %s\n", address, what);
}

/* The value of a memory operand, before an instruction or after it. */
static bool evaluate(const struct hl_function *function, const struct hl_instruction *instruction,
                     bool is_after, const struct hl_memory_operand *memory,
                     const struct hl_timer_registers *before, uint64_t *value)
{
    struct hl_rewind ahead = {function->code->architecture,
                              {*instruction},
                              is_after,
                              .sampled_address = instruction->address};
    return hl_rewind_next_address(&ahead, memory) &&
           hl_recipe_evaluate(
               &(struct hl_recipe){.steps = ahead.steps, .step_count = ahead.step_count}, before,
               value);
}

static void check_effects(struct run *run, const struct hl_function *function,
                          const struct hl_instruction *instruction,
                          const struct hl_timer_registers *before,
                          const struct hl_timer_registers *after)
{
    for (unsigned number = 0; number <= HL_REGISTER_FLAGS; number++) {
        const struct hl_memory_operand alone = {.base = (uint8_t)number, .index = HL_NO_REGISTER};
        uint64_t value;
        if (number == HL_REGISTER_IP ||
            !evaluate(function, instruction, true, &alone, before, &value))
            continue;
        run->computed += instruction->written >> number & 1;
        expect(run, value == after->values[number], "register", instruction->address);
    }
    const struct hl_outline *outline = &instruction->outline;
    uint64_t next = after->values[HL_REGISTER_IP];
    bool may_go_on = outline->flow == HL_FLOW_NEXT || outline->flow == HL_FLOW_BRANCH;
    expect(run,
           (may_go_on && next == hl_instruction_end(instruction)) || next == outline->target ||
               (!may_go_on && !outline->target),
           "flow", instruction->address);
    if (outline->flow == HL_FLOW_INDIRECT_JUMP && next - function->start < function->size &&
        next != function->start)
        expect(run, hl_function_is_in_table(function, next), "jump table", instruction->address);
}

static void check_timer(struct run *run, const struct hl_function *function,
                        const struct hl_instruction *instruction,
                        const struct hl_timer_registers *before,
                        const struct hl_timer_registers *after)
{
    uint64_t ip = after->values[HL_REGISTER_IP], address;
    const struct hl_memory_operand *memory = &instruction->access.memory;
    if (!(instruction->access.op & (HL_OP_LOAD | HL_OP_STORE)) ||
        (memory->incalculable && !memory->vector_eighths) ||
        !evaluate(function, instruction, false, memory, before, &address))
        return;
    struct hl_timer_site **site = hl_map_insert(&run->sites, &ip, NULL);
    if (!site || (!*site && !(*site = hl_site_new(function, ip, &run->arena))))
        return;
    bool is_thread_local;
    struct hl_timer_access access = hl_site_access(*site, after, &is_thread_local);
    run->accesses++;
    run->object_only += access.outcome == HL_TIMER_OBJECT_ONLY;
    if (access.outcome != HL_TIMER_ADDRESS)
        return;
    bool is_same = ip - (uint64_t)access.access_distance == instruction->address;
    run->found += is_same;
    run->misplaced += !is_same;
    expect(run, is_same ? access.address == address : access.flags & HL_TIMER_LESS_CERTAIN,
           "address", instruction->address);
}

static void follow(struct run *run, FILE *log)
{
    struct hl_timer_registers before = {.vector_bytes = VECTOR_BYTES}, after = before;
    for (read_state(log, &before); read_state(log, &after); before = after) {
        uint64_t ip = before.values[HL_REGISTER_IP];
        const struct hl_function *function = hl_object_function_at(run->object, ip);
        struct hl_instruction instruction;
        if (!function || !hl_function_decode(function, ip, &instruction))
            continue;
        run->steps++;
        check_effects(run, function, &instruction, &before, &after);
        check_timer(run, function, &instruction, &before, &after);
    }
}

bool replay(const char *program, FILE *log)
{
    struct hl_error error;
    struct hl_symbols *symbols = hl_symbols_new(&(struct hl_symbols_options){0}, &error);
    struct run run = {.sites = hl_map_make(1, sizeof(struct hl_timer_site *))};
    if (symbols && (run.object = hl_symbols_object(
                        symbols, &(struct hl_object_identity){.path = program}, &error))) {
        follow(&run, log);
        printf("{\"steps\": %" PRIu64 ", \"computed\": %" PRIu64 ", \"accesses\": %" PRIu64
               ", \"found\": %" PRIu64 ", \"object_only\": %" PRIu64 ", \"misplaced\": %" PRIu64
               ", \"mistakes\": %" PRIu64 "}\n",
               run.steps, run.computed, run.accesses, run.found, run.object_only, run.misplaced,
               run.mistakes);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    hl_map_free(&run.sites);
    hl_arena_free(&run.arena);
    hl_symbols_free(symbols);
    return run.object != NULL;
}
