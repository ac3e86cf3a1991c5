#include "symbols/typing/inference.h"

#include "symbols/fields.h"
#include "symbols/typing/merges.h"
#include "symbols/typing/uses.h"

/* The compiler's own data for a `switch`, which DWARF does not describe. */
static const struct hl_type jump_table = {HL_TYPE_OPAQUE, "(jump table)", .alignment = 1};

/* The last access of a block that ends in an indirect jump, if it has an index. */
static bool reads_jump_table(const struct hl_solver *solver, uint32_t index)
{
    const struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_basic_block *block = &subject->graph.blocks[subject->order.block_of[index]];
    const struct hl_instruction *read = &subject->graph.instructions[index];
    const struct hl_instruction *last =
        &subject->graph.instructions[block->first + block->count - 1];
    if (last->outline.flow != HL_FLOW_INDIRECT_JUMP || read->access.memory.index == HL_NO_REGISTER)
        return false;
    return read == last ||
           (read->result.kind == HL_OPERAND_REGISTER && last->left.kind == HL_OPERAND_REGISTER &&
            read->result.number == last->left.number);
}

static struct hl_access_type type_access(const struct hl_solver *solver, uint32_t index)
{
    struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_instruction *instruction = &subject->graph.instructions[index];
    const struct hl_memory_access *access = &instruction->access;
    struct hl_access_type result = {instruction->address, HL_UNTYPED_TEMPORARY,
                                    .size = access->size, .op = access->op};
    if (access->is_implicit && !instruction->is_string)
        return result;

    /* Prefetches and block moves say nothing by their size. */
    bool has_size = access->op != HL_OP_PREFETCH && !instruction->is_string;
    struct hl_target target = hl_solver_target(solver, index, 0, has_size ? access->size : 0);
    const struct hl_fact *pointer = &target.place.pointer;
    result.outcome = pointer->kind == HL_FACT_PENDING ? HL_UNTYPED_POINTER : pointer->evidence;
    if (result.outcome == HL_UNTYPED_CONSTANT && reads_jump_table(solver, index))
        return (struct hl_access_type){result.address, HL_TYPED_BY_LATER_USE, &jump_table,
                                       .size = result.size, .op = result.op};
    if (!target.place.is_located)
        return result;

    result.type = hl_type_innermost(pointer->type);
    result.offset =
        result.type != pointer->type ? pointer->offset % result.type->size : pointer->offset;
    result.is_indexed = target.place.part.is_indexed;
    if (target.variable) {
        result.variable = dwarf_diename(&target.variable->variable);
        result.function = hl_entry_qualified_name(subject->info, &target.variable->function);
    }
    return result;
}

static bool solve(struct hl_solver *solver)
{
    if (!hl_bindings_build(&solver->bindings, &solver->values))
        return false;
    hl_merges_simplify(&solver->values);
    solver->claims.needed = hl_values_behind_addresses(&solver->values);
    if (!solver->claims.needed || !hl_claims_add_variables(&solver->claims, &solver->bindings) ||
        !hl_solver_run(solver))
        return false;
    size_t by_variables = solver->claims.list.count;
    return hl_claim_by_uses(solver) &&
           (solver->claims.list.count == by_variables || hl_solver_run(solver));
}

bool hl_infer_types(struct hl_typing_subject *subject, struct hl_access_types *accesses)
{
    struct hl_solver solver = {.values.subject = subject, .claims.values = &solver.values};
    bool done = solve(&solver);
    for (uint32_t index = 0; done && index < subject->graph.instruction_count; index++) {
        if (subject->graph.instructions[index].access.op)
            done = hl_array_push(accesses, type_access(&solver, index));
    }
    hl_array_free(&solver.claims.list);
    hl_bindings_free(&solver.bindings);
    hl_array_free(&solver.values.list);
    return done;
}
