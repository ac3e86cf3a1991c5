#include "symbols/typing/uses.h"

#include "symbols/dwarf/layout.h"

enum { WORD = 8 };

/* Looking into a callee may mean reading its unit, so it is done only where it can help. */
static bool lacks_type(const struct hl_solver *solver, struct hl_term term, uint32_t instruction)
{
    term = hl_term_resolve(&solver->values, term);
    if (term.value <= HL_UNKNOWN_VALUE || !solver->claims.needed[term.value])
        return false;
    struct hl_fact fact = hl_solver_fact(solver, term, instruction);
    return fact.kind == HL_FACT_POINTER ? hl_type_is_byte(fact.type)
                                        : fact.kind == HL_FACT_NUMBER && fact.stride == 1;
}

static bool claim(struct hl_solver *solver, struct hl_term term, uint32_t instruction,
                  const struct hl_type *type)
{
    struct hl_fact pointer =
        hl_fact_of_type(solver->values.subject->info, type, HL_TYPED_BY_LATER_USE);
    pointer.is_alone = true;
    return hl_claims_add(&solver->claims, term, instruction, pointer);
}

static const struct hl_type *destination_type(const struct hl_solver *solver, uint32_t instruction)
{
    struct hl_typing_subject *subject = solver->values.subject;
    if (subject->graph.instructions[instruction].outline.flow == HL_FLOW_RETURN)
        return hl_layout_of_value(subject->info, &subject->function);
    struct hl_candidate place = hl_solver_target(solver, instruction, 0, WORD).place;
    return place.is_located && place.part.type == place.part.pointer ? place.part.pointer : NULL;
}

bool hl_claim_by_uses(struct hl_solver *solver)
{
    struct hl_typing_subject *subject = solver->values.subject;
    const struct hl_architecture *architecture = subject->code->architecture;
    for (uint32_t index = 0; index < subject->graph.instruction_count; index++) {
        const struct hl_operand_values *operands = &solver->values.operands[index];
        if (lacks_type(solver, operands->passed, index) &&
            !claim(solver, operands->passed, index, destination_type(solver, index)))
            return false;
        for (unsigned i = 0; operands->arguments && i < architecture->argument_count; i++) {
            if (lacks_type(solver, operands->arguments[i], index) &&
                !claim(solver, operands->arguments[i], index,
                       hl_callee_parameter(&subject->callees, &subject->graph.instructions[index],
                                           architecture->arguments[i])))
                return false;
        }
    }
    return true;
}
