#include "symbols/typing/reconcile.h"

#include "symbols/typing/choice.h"

/* By name, since the block may have been allocated by another object's code. */
static bool passes_through(const struct hl_type *type, uint64_t offset,
                           const struct hl_access_type *access)
{
    do {
        if (hl_same_type(type, access->type) && (access->is_indexed || offset == access->offset))
            return true;
    } while (hl_type_step_in(&type, &offset));
    return false;
}

enum hl_verdict_on_types hl_reconcile_types(const struct hl_type *block_type, uint64_t offset,
                                            bool is_array, const struct hl_access_type *access)
{
    if (passes_through(block_type, offset, access))
        return HL_BLOCK_TYPE_WINS;
    /* Between two structs, even a later use raises a doubt: the block may be a pool. */
    bool is_weak = access->outcome == HL_TYPED_BY_LATER_USE &&
                   hl_type_innermost(block_type)->kind != HL_TYPE_RECORD;
    struct hl_candidate both[] = {
        {{HL_FACT_POINTER, HL_TYPED_BY_FLOW, block_type, .offset = offset}},
        {{HL_FACT_POINTER, is_weak ? HL_TYPED_BY_LATER_USE : HL_TYPED_BY_FLOW, access->type,
          .offset = access->offset}},
    };
    hl_candidate_locate(&both[0], access->width.size);
    hl_candidate_locate(&both[1], access->width.size);
    const struct hl_candidate *best = hl_most_specific(both, 2);
    /* That a block is an array was only guessed from its size, and a pool holds several types. */
    if (!best && is_array && access->outcome == HL_TYPED_BY_VARIABLE)
        return HL_INSTRUCTION_TYPE_WINS;
    return !best ? HL_TYPES_CONFLICT : best == both ? HL_BLOCK_TYPE_WINS : HL_INSTRUCTION_TYPE_WINS;
}
