#include "symbols/typing/inference.h"

#include "code/constants.h"
#include "symbols/dwarf/layout.h"
#include "symbols/fields.h"
#include "symbols/typing/bit_fields.h"
#include "symbols/typing/context.h"
#include "symbols/typing/implied.h"
#include "symbols/typing/merges.h"
#include "symbols/typing/needed.h"
#include "symbols/typing/string_functions.h"
#include "symbols/typing/uses.h"

static void set_type(struct hl_access_type *access, const struct hl_type *type, uint64_t offset,
                     enum hl_typing_outcome evidence)
{
    if (!type)
        return;
    access->outcome = evidence;
    access->type = hl_type_innermost(type);
    access->offset = access->type != type ? offset % access->type->size : offset;
}

static void set_variable(struct hl_access_type *access, struct hl_debug_info *info,
                         struct hl_location *location)
{
    access->variable = dwarf_diename(&location->variable);
    access->function = hl_entry_qualified_name(info, &location->function);
}

static void imply_type(const struct hl_solver *solver, const struct hl_binding **variables,
                       uint32_t index, struct hl_access_type *access)
{
    struct hl_typing_subject *subject = solver->values.subject;
    if (access->outcome == HL_UNTYPED_CONSTANT) {
        set_type(access, hl_jump_table_type(subject, index), 0, HL_TYPED_BY_LATER_USE);
    } else if (access->outcome == HL_UNTYPED_POINTER) {
        set_type(access, hl_string_type(subject, index), 0, HL_TYPED_BY_FLOW);
    } else if (access->outcome == HL_UNTYPED_TEMPORARY) {
        struct hl_location *spilled = hl_spilled_variable(&solver->values, variables, index);
        if (spilled)
            set_type(access, hl_layout_of_value(subject->info, &spilled->variable), 0,
                     HL_TYPED_AS_LOCAL);
        if (spilled && access->type)
            set_variable(access, subject->info, spilled);
    }
}

static struct hl_access_type type_access(const struct hl_solver *solver,
                                         const struct hl_binding **variables, uint32_t index)
{
    struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_instruction *instruction = &subject->graph.instructions[index];
    const struct hl_memory_access *access = &instruction->access;
    struct hl_access_type result = {instruction->address, HL_UNTYPED_TEMPORARY,
                                    .width.size = access->size, .op = access->op,
                                    .is_thread_local = access->memory.is_thread_local};
    if (access->is_implicit && !instruction->is_string)
        return result;

    /* Prefetches and block moves say nothing by their size. */
    if (access->op == HL_OP_PREFETCH || instruction->is_string)
        result.width.size = 0;
    struct hl_target target = hl_solver_target(solver, index, 0, result.width.size);
    const struct hl_fact *pointer = &target.place.pointer;
    if (!target.place.is_located) {
        result.outcome = pointer->kind == HL_FACT_PENDING ? HL_UNTYPED_POINTER : pointer->evidence;
        imply_type(solver, variables, index, &result);
        return result;
    }
    set_type(&result, pointer->type, pointer->offset, pointer->evidence);
    result.is_indexed = target.place.part.is_indexed;
    if (target.variable)
        set_variable(&result, subject->info, target.variable);
    return result;
}

/* A pointer to the start of a struct may be for all of it; one into an array stays there. */
static bool add_lent(const struct hl_solver *solver, uint32_t call, struct hl_inference *inference)
{
    struct hl_typing_subject *subject = solver->values.subject;
    for (unsigned at = 0; at < HL_STRING_POINTERS; at++) {
        struct hl_target target =
            hl_solver_pointee(solver, solver->values.operands[call].arguments[at], call);
        const struct hl_fact *pointer = &target.place.pointer;
        /* `header + 1` is seldom another header. */
        if (!target.place.is_located ||
            (target.place.is_neighbour && pointer->type->kind == HL_TYPE_RECORD))
            continue;
        struct hl_access_type lent = {hl_instruction_end(&subject->graph.instructions[call]),
                                      .argument = (uint8_t)(at + 1)};
        set_type(&lent, pointer->type, pointer->offset, pointer->evidence);
        lent.is_indexed = lent.offset != 0 && target.place.part.is_buffer;
        if (!lent.is_indexed && lent.type->kind == HL_TYPE_RECORD)
            lent.offset = HL_ANYWHERE;
        if (target.variable)
            set_variable(&lent, subject->info, target.variable);
        if (!hl_array_push(&inference->lent, lent))
            return false;
    }
    return true;
}

struct ranges HL_ARRAY_OF(struct hl_code_range);

static bool read_parts(Dwarf_Die *function, struct ranges *parts)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        if (start < end && !hl_array_push(parts, (struct hl_code_range){start, end - start}))
            return false;
    }
    return parts->count > 0;
}

static bool build_graph(struct hl_typing_subject *subject, const struct ranges *parts)
{
    struct hl_error error;
    struct hl_graph_request request = {subject->code, parts->items, parts->count,
                                       hl_callee_never_returns, &subject->callees};
    if (!hl_flow_graph_build(&subject->graph, &request, &subject->arena, &error) ||
        !hl_fold_constants(&subject->graph, &request))
        return false;

    /* Compilers list the part with the entry first. */
    const struct hl_instruction *entry = hl_flow_graph_find(&subject->graph, parts->items[0].start);
    return entry &&
           hl_block_order_build(&subject->order, &subject->graph,
                                hl_flow_graph_block_of(&subject->graph, entry), &subject->arena);
}

/* This is half of the work and needs no libdw, so other threads may have the lock meanwhile. */
static bool build_values(struct hl_solver *solver, const struct ranges *parts)
{
    struct hl_typing_subject *subject = solver->values.subject;
    hl_debug_info_unlock(subject->info);
    if (build_graph(subject, parts) && hl_bindings_build(&solver->bindings, &solver->values)) {
        hl_merges_simplify(&solver->values);
        solver->claims.needed = hl_values_behind_addresses(&solver->values);
    }
    hl_debug_info_lock(subject->info->object);
    return solver->claims.needed != NULL;
}

static bool solve(struct hl_solver *solver)
{
    Dwarf_Die *function = &solver->values.subject->function;
    struct ranges parts = {0};
    bool has_values = read_parts(function, &parts) &&
                      hl_locations_read(&solver->bindings.locations, function, true) &&
                      build_values(solver, &parts);
    hl_array_free(&parts);
    if (!has_values || !hl_claims_add_variables(&solver->claims, &solver->bindings) ||
        !hl_solver_run(solver))
        return false;
    size_t by_variables = solver->claims.list.count;
    return hl_claim_by_uses(solver) &&
           (solver->claims.list.count == by_variables || hl_solver_run(solver));
}

bool hl_infer_types(struct hl_typing_subject *subject, struct hl_inference *inference)
{
    struct hl_solver solver = {.values.subject = subject, .claims.values = &solver.values};
    const struct hl_binding **variables =
        solve(&solver) ? hl_variables_of_values(&solver.bindings, &solver.values) : NULL;
    bool done = variables != NULL;
    for (uint32_t index = 0; done && index < subject->graph.instruction_count; index++) {
        if (subject->graph.instructions[index].access.op)
            done = hl_array_push(&inference->accesses, type_access(&solver, variables, index));
        if (done && hl_calls_string_function(subject, index))
            done = add_lent(&solver, index, inference);
    }
    done = done && hl_narrow_to_bit_fields(&solver.values, inference) &&
           hl_find_string_arguments(&solver.values, inference) &&
           hl_find_contexts(&solver.values, inference);
    hl_array_free(&solver.claims.list);
    hl_bindings_free(&solver.bindings);
    hl_array_free(&solver.values.list);
    return done;
}
