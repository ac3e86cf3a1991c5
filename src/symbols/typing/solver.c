#include "symbols/typing/solver.h"

#include "symbols/typing/go_runtime.h"
#include "symbols/typing/merges.h"
#include "symbols/typing/variables.h"

enum { MOST_CANDIDATES = 48, FREE_ROUNDS = 10, WORD = 8 };

/* The pointers that a term is known as at an instruction; the one that it was computed as last. */
struct candidates {
    struct hl_fact facts[MOST_CANDIDATES];
    size_t count;
    struct hl_fact computed;
};

static struct hl_fact computed_fact(const struct hl_solver *solver, struct hl_term term)
{
    term = hl_term_resolve(&solver->values, term);
    struct hl_fact fact = solver->facts[term.value];
    fact.offset += term.offset;
    return fact;
}

static void gather(const struct hl_solver *solver, struct hl_term term, uint32_t instruction,
                   struct candidates *found)
{
    term = hl_term_resolve(&solver->values, term);
    found->computed = computed_fact(solver, term);
    found->count =
        hl_claims_at(&solver->claims, term.value, instruction, found->facts, MOST_CANDIDATES - 1);
    for (size_t i = 0; i < found->count; i++) {
        struct hl_fact *claimed = &found->facts[i];
        claimed->offset += term.offset;
        if (claimed->type != found->computed.type)
            continue;
        claimed->step = hl_facts_step(claimed, &found->computed);
        if (claimed->offset == found->computed.offset)
            claimed->derived = found->computed.derived;
    }
    if (hl_fact_is_address(&found->computed))
        found->facts[found->count++] = found->computed;
}

static struct hl_fact as_pointer(const struct hl_solver *solver, struct hl_fact fact,
                                 uint32_t instruction, struct hl_location **variable)
{
    struct hl_location *unused;
    if (fact.kind == HL_FACT_GLOBAL)
        return hl_global_at(solver->values.subject->info, fact);
    if (fact.kind == HL_FACT_THREAD)
        return hl_thread_local_at(solver->values.subject->info, fact);
    if (fact.kind != HL_FACT_FRAME)
        return fact;
    return hl_local_at(&solver->bindings, &solver->values, fact, instruction,
                       variable ? variable : &unused);
}

struct hl_fact hl_solver_fact(const struct hl_solver *solver, struct hl_term term,
                              uint32_t instruction)
{
    struct candidates found;
    gather(solver, term, instruction, &found);
    if (found.count <= 1 || found.computed.kind == HL_FACT_FRAME)
        return found.count == 1 ? found.facts[0] : found.computed;

    struct hl_candidate located[MOST_CANDIDATES];
    struct hl_fact unmoved[MOST_CANDIDATES];
    size_t count = 0;
    for (size_t i = 0; i < found.count; i++) {
        struct hl_candidate *next = &located[count];
        next->pointer = unmoved[count] = as_pointer(solver, found.facts[i], instruction, NULL);
        if (next->pointer.kind != HL_FACT_POINTER)
            continue;
        hl_candidate_locate(next, 0);
        count++;
    }
    const struct hl_candidate *best = hl_most_specific(located, count);
    return best ? unmoved[best - located] : hl_fact_unknown(0, HL_UNTYPED_CONFLICT);
}

/* `address` + `rest`. A variable is found before an index is added, whose constant may lead out of
 * it. */
static struct hl_fact add_to_address(const struct hl_solver *solver, struct hl_fact address,
                                     struct hl_fact rest, uint64_t scale, uint32_t root)
{
    bool is_in_variable =
        address.kind == HL_FACT_GLOBAL ||
        (address.kind == HL_FACT_THREAD && address.offset != 0 && address.stride == 0);
    if (is_in_variable && !hl_fact_is_constant(&rest))
        address = as_pointer(solver, address, 0, NULL);
    return hl_fact_add(address, rest, scale, root);
}

static struct hl_target choose_target(const struct hl_solver *solver,
                                      const struct candidates *found, struct hl_fact rest,
                                      uint64_t displacement, uint32_t instruction, unsigned size)
{
    struct hl_target target = {.place.pointer = hl_fact_unknown(0, HL_UNTYPED_POINTER)};
    struct hl_fact *failure = &target.place.pointer;
    struct hl_candidate located[MOST_CANDIDATES];
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        struct hl_candidate *next = &located[count];
        struct hl_fact address = found->facts[i];
        address.offset += displacement;
        next->pointer = as_pointer(solver, add_to_address(solver, address, rest, 1, 0), instruction,
                                   &target.variable);
        if (next->pointer.kind != HL_FACT_POINTER) {
            *failure = next->pointer;
            continue;
        }
        hl_candidate_locate(next, size);
        if (next->is_located && address.kind == HL_FACT_FRAME && target.variable)
            return (struct hl_target){*next, target.variable};
        if (!next->is_located && !hl_type_is_byte(next->pointer.type))
            failure->evidence = HL_UNTYPED_OFFSET;
        count += next->is_located;
    }
    const struct hl_candidate *best = count > 0 ? hl_most_specific(located, count) : NULL;
    if (count > 0 && !best)
        failure->evidence = HL_UNTYPED_CONFLICT;
    return best ? (struct hl_target){*best} : (struct hl_target){target.place};
}

struct hl_target hl_solver_pointee(const struct hl_solver *solver, struct hl_term term,
                                   uint32_t instruction)
{
    struct candidates found;
    gather(solver, term, instruction, &found);
    return choose_target(solver, &found, hl_fact_constant(0), 0, instruction, 0);
}

/* An operand without a pointer: a table at a fixed address, or data of the thread or the CPU. */
static bool find_fixed_base(const struct hl_solver *solver, const struct hl_memory_operand *memory,
                            uint64_t displacement, struct hl_fact *base)
{
    const struct hl_typing_subject *subject = solver->values.subject;
    *base = (struct hl_fact){HL_FACT_GLOBAL, .offset = displacement};
    if (memory->is_thread_local)
        *base = hl_thread_local_at(subject->info, *base);
    return memory->is_thread_local ||
           (memory->base != HL_REGISTER_IP && hl_range_holds(subject->code->fixed, displacement));
}

static struct hl_target target_by_registers(const struct hl_solver *solver, uint32_t instruction,
                                            uint64_t skipped, unsigned size)
{
    const struct hl_memory_operand *memory =
        &solver->values.subject->graph.instructions[instruction].access.memory;
    const struct hl_operand_values *operands = &solver->values.operands[instruction];
    uint64_t displacement = (uint64_t)memory->displacement + skipped;
    struct candidates base, index = {.computed = computed_fact(solver, operands->index)};
    gather(solver, operands->base, instruction, &base);
    if (memory->scale == 1 && memory->extension == HL_INDEX_WHOLE)
        gather(solver, operands->index, instruction, &index);
    struct hl_fact scaled = hl_fact_add(hl_fact_constant(0), index.computed, memory->scale, 0);

    struct hl_fact fixed;
    bool has_pointer = base.count + index.count > 0 && !memory->is_thread_local;
    if (memory->is_thread_local && hl_fact_is_constant(&base.computed)) {
        displacement += base.computed.offset;
        base.computed.offset = 0;
    }
    if (!has_pointer && find_fixed_base(solver, memory, displacement, &fixed)) {
        base.facts[0] = fixed;
        base.count = 1;
        return choose_target(solver, &base, hl_fact_add(base.computed, scaled, 1, 0), 0,
                             instruction, size);
    }
    if (!has_pointer) {
        struct hl_fact address = hl_fact_add(base.computed, scaled, 1, 0);
        /* Only a later round of a loop can get here with a pointer that started as null. */
        return (struct hl_target){
            .place.pointer = hl_fact_is_constant(&address) ? (struct hl_fact){0} : address};
    }
    struct hl_target by_base =
        choose_target(solver, &base, scaled, displacement, instruction, size);
    if (index.count == 0)
        return by_base;
    struct hl_target by_index =
        choose_target(solver, &index, base.computed, displacement, instruction, size);
    if (by_base.place.is_located && by_index.place.is_located &&
        by_base.place.pointer.type != by_index.place.pointer.type)
        return (struct hl_target){.place.pointer = hl_fact_unknown(0, HL_UNTYPED_CONFLICT)};
    return by_base.place.is_located ? by_base : by_index;
}

struct hl_target hl_solver_target(const struct hl_solver *solver, uint32_t instruction,
                                  uint64_t skipped, unsigned size)
{
    struct hl_target target = target_by_registers(solver, instruction, skipped, size);
    struct hl_term sum = solver->values.operands[instruction].sum;
    if (sum.value == HL_NO_VALUE || target.variable)
        return target;
    const struct hl_memory_operand *memory =
        &solver->values.subject->graph.instructions[instruction].access.memory;
    struct candidates found;
    gather(solver, sum, instruction, &found);
    struct hl_target by_sum =
        choose_target(solver, &found, hl_fact_constant(0), (uint64_t)memory->displacement + skipped,
                      instruction, size);
    if (!by_sum.place.is_located || by_sum.place.is_neighbour)
        return target;
    if (!target.place.is_located)
        return by_sum;
    struct hl_candidate both[] = {target.place, by_sum.place};
    const struct hl_candidate *best = hl_most_specific(both, HL_COUNT(both));
    if (!best)
        return (struct hl_target){.place.pointer = hl_fact_unknown(0, HL_UNTYPED_CONFLICT)};
    return best == both ? target : by_sum;
}

static struct hl_fact derive_sum(const struct hl_solver *solver, const struct hl_value *sum,
                                 uint32_t number)
{
    struct hl_fact left = hl_solver_fact(solver, sum->left, sum->instruction);
    struct hl_fact right = hl_solver_fact(solver, sum->right, sum->instruction);
    struct hl_fact left_number = computed_fact(solver, sum->left);
    struct hl_fact right_number = computed_fact(solver, sum->right);
    bool from_left = hl_fact_is_address(&left), from_right = hl_fact_is_address(&right);
    if (sum->is_narrow && left.kind != HL_FACT_GLOBAL)
        return hl_fact_add(hl_fact_add(hl_fact_constant(0), left_number, 1, number), right_number,
                           sum->scale, number);
    if (from_left && from_right && sum->scale == UINT64_MAX)
        return hl_fact_subtract(&left, &right, number);
    /* One of two pointers in a sum is really a distance, as is a pointer less something unknown. */
    if ((from_left && from_right && sum->scale == 1) ||
        (from_left && sum->scale == UINT64_MAX && right_number.stride == 1))
        return hl_fact_unknown(number, HL_UNTYPED_POINTER);
    if (from_right && sum->scale == 1)
        return add_to_address(solver, right, left_number, 1, number);
    return add_to_address(solver, left, right_number, sum->scale, number);
}

static struct hl_fact derive_load(const struct hl_solver *solver, const struct hl_value *load)
{
    struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_operand_values *operands = &solver->values.operands[load->instruction];
    struct hl_fact base = computed_fact(solver, operands->base);
    const struct hl_memory_operand *memory =
        &subject->graph.instructions[load->instruction].access.memory;
    uint64_t address = base.offset + (uint64_t)memory->displacement;
    /* On x86-64, the word that the thread pointer leads to holds that pointer. */
    if (memory->is_thread_local && subject->code->architecture->thread_header_size == 0 &&
        operands->base.value == HL_NO_VALUE && operands->index.value == HL_NO_VALUE && address == 0)
        return (struct hl_fact){HL_FACT_THREAD};
    if (base.kind == HL_FACT_GLOBAL && operands->index.value == HL_NO_VALUE &&
        hl_got_holds(&subject->info->object->got, address))
        return hl_got_word(subject->info, address);

    struct hl_candidate place =
        hl_solver_target(solver, load->instruction, load->left.offset, WORD).place;
    if (place.pointer.kind == HL_FACT_PENDING)
        return place.pointer;
    return hl_fact_of_type(solver->values.subject->info,
                           place.is_located ? place.part.pointer : NULL, HL_TYPED_BY_FLOW);
}

static struct hl_fact derive_result(const struct hl_solver *solver, const struct hl_value *result)
{
    struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_instruction *call = &subject->graph.instructions[result->instruction];
    struct hl_fact descriptor = computed_fact(solver, result->left), fact;
    return hl_go_runtime_result(subject, call, &descriptor, &fact)
               ? fact
               : hl_fact_of_type(subject->info, hl_callee_result(&subject->callees, call),
                                 HL_TYPED_BY_FLOW);
}

/* A loop steps through the variable that it started in; two branches may each bring another. */
static struct hl_fact join(const struct hl_solver *solver, struct hl_fact so_far,
                           struct hl_fact next, bool closes_loop, uint32_t number)
{
    uint32_t instruction = solver->values.list.items[number].instruction;
    if (hl_fact_is_address(&so_far) && hl_fact_is_address(&next) &&
        !hl_facts_equal(&so_far, &next) && !(closes_loop && so_far.kind == next.kind)) {
        so_far = as_pointer(solver, so_far, instruction, NULL);
        next = as_pointer(solver, next, instruction, NULL);
    }
    return hl_fact_merge(so_far, next, number);
}

static struct hl_fact derive_merge(const struct hl_solver *solver, const struct hl_value *merge,
                                   uint32_t number)
{
    struct hl_fact fact = {HL_FACT_PENDING};
    /* The ways in come first, so that a loop's offset is that of its first round. */
    for (int loops = 0; loops <= 1; loops++) {
        for (struct hl_merge_input input = {0};
             hl_merge_next_input(&solver->values, merge, &input);) {
            if (input.closes_loop == loops)
                fact = join(solver, fact, hl_solver_fact(solver, input.term, input.instruction),
                            loops, number);
        }
    }
    return fact;
}

static struct hl_fact derive(const struct hl_solver *solver, uint32_t number)
{
    const struct hl_value *value = &solver->values.list.items[number];
    switch (value->kind) {
    case HL_VALUE_STACK:
        return (struct hl_fact){HL_FACT_FRAME, .root = number};
    case HL_VALUE_ZERO:
        return hl_fact_constant(0);
    case HL_VALUE_IMAGE:
        return (struct hl_fact){HL_FACT_GLOBAL};
    case HL_VALUE_SUM:
        return derive_sum(solver, value, number);
    case HL_VALUE_MULTIPLE:
        return (struct hl_fact){HL_FACT_NUMBER, HL_UNTYPED_POINTER, .stride = value->scale};
    case HL_VALUE_LOAD:
        return derive_load(solver, value);
    case HL_VALUE_RESULT:
        return derive_result(solver, value);
    case HL_VALUE_SELECT:
        return join(solver, hl_solver_fact(solver, value->left, value->instruction),
                    hl_solver_fact(solver, value->right, value->instruction), false, number);
    case HL_VALUE_MERGE:
        return derive_merge(solver, value, number);
    default:
        return number == HL_NO_VALUE ? hl_fact_constant(0) : hl_fact_unknown(0, HL_UNTYPED_POINTER);
    }
}

static bool update(struct hl_solver *solver, uint32_t number, bool *given_up, int round)
{
    enum hl_value_kind kind = solver->values.list.items[number].kind;
    if (!solver->claims.needed[number] || given_up[number] ||
        (round > 0 && kind == HL_VALUE_RESULT))
        return false;
    struct hl_fact fact = derive(solver, number);
    if (fact.kind == HL_FACT_NUMBER && fact.root == 0 && number > HL_UNKNOWN_VALUE)
        fact.root = number;
    if (fact.kind == HL_FACT_POINTER)
        fact.evidence = HL_MIN(fact.evidence, HL_TYPED_BY_FLOW);
    bool changed = !hl_facts_equal(&fact, &solver->facts[number]);
    /* Claims can overrule facts, so rounds need not settle by themselves. */
    given_up[number] = changed && round >= FREE_ROUNDS;
    solver->facts[number] = given_up[number] ? hl_fact_unknown(number, HL_UNTYPED_CONFLICT) : fact;
    return changed;
}

bool hl_solver_run(struct hl_solver *solver)
{
    struct hl_arena *arena = &solver->values.subject->arena;
    size_t count = solver->values.list.count;
    bool *given_up = hl_arena_alloc(arena, count, sizeof(*given_up));
    solver->facts = hl_arena_alloc(arena, count, sizeof(*solver->facts));
    if (!given_up || !solver->facts || !hl_claims_sort(&solver->claims))
        return false;
    bool changed = true;
    for (int round = 0; changed; round++) {
        changed = false;
        for (uint32_t number = 0; number < count; number++)
            changed |= update(solver, number, given_up, round);
    }
    return true;
}
