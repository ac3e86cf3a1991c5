#include "symbols/typing/implied.h"

const struct hl_binding **hl_variables_of_values(const struct hl_bindings *bindings,
                                                 const struct hl_values *values)
{
    const struct hl_binding **variables =
        hl_arena_alloc(&values->subject->arena, values->list.count, sizeof(void *));
    for (size_t i = bindings->of_values.count; variables && i-- > 0;) {
        const struct hl_binding *binding = &bindings->of_values.items[i];
        if (!binding->is_address && binding->location->piece_size == 0 &&
            binding->location->kind != HL_LOCATION_COMPUTED)
            variables[hl_term_resolve(values, binding->term).value] = binding;
    }
    return variables;
}

struct hl_location *hl_spilled_variable(const struct hl_values *values,
                                        const struct hl_binding **variables, uint32_t instruction)
{
    const struct hl_operand_values *operands = &values->operands[instruction];
    struct hl_term moved =
        hl_term_resolve(values, operands->passed.value ? operands->passed : operands->reloaded);
    const struct hl_binding *binding = variables[moved.value];
    return binding && hl_same_term(hl_term_resolve(values, binding->term), moved)
               ? binding->location
               : NULL;
}

/* An indexed read of the register, or of the very word, that its block then jumps through. */
const struct hl_type *hl_jump_table_type(const struct hl_typing_subject *subject,
                                         uint32_t instruction)
{
    static const struct hl_type table = {HL_TYPE_OPAQUE, "(jump table)", .alignment = 1};
    const struct hl_basic_block *block =
        &subject->graph.blocks[subject->order.block_of[instruction]];
    const struct hl_instruction *read = &subject->graph.instructions[instruction];
    const struct hl_instruction *last =
        &subject->graph.instructions[block->first + block->count - 1];
    if (last->outline.flow != HL_FLOW_INDIRECT_JUMP || read->access.memory.index == HL_NO_REGISTER)
        return NULL;
    bool reads_target = read->result.kind == HL_OPERAND_REGISTER &&
                        last->left.kind == HL_OPERAND_REGISTER &&
                        read->result.number == last->left.number;
    return read == last || reads_target ? &table : NULL;
}
