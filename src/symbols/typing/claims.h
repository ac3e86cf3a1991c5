/*
 * What variables and uses say that values point to. A claim counts at an instruction only if every
 * run through that instruction also passes the claim: a `void *` may be a different type on each
 * side of a branch.
 */
#pragma once

#include "symbols/typing/bindings.h"
#include "symbols/typing/facts.h"

struct hl_claim {
    uint32_t value, instruction;
    uint64_t position; /* of the instruction, in the preorder of dominators */
    struct hl_fact pointer;
};

struct hl_claims {
    const struct hl_values *values;
    const bool *needed; /* of each value; claims on the others are dropped */
    HL_ARRAY(struct hl_claim) list;
    uint32_t *starts; /* of each value's claims, once they are sorted */
};

/* What a value of a type points to, or else an unknown number. `type` may be NULL. */
struct hl_fact hl_fact_of_type(struct hl_debug_info *info, const struct hl_type *type,
                               enum hl_typing_outcome evidence);

/* The pointer that a binding's variable, or its piece of the variable, is. May be NULL. */
const struct hl_type *hl_binding_pointer(struct hl_debug_info *info,
                                         const struct hl_binding *binding);

/* These are false when memory runs out. What is added counts once it has been sorted. */
bool hl_claims_add(struct hl_claims *claims, struct hl_term term, uint32_t instruction,
                   struct hl_fact pointer);
bool hl_claims_add_variables(struct hl_claims *claims, const struct hl_bindings *bindings);
bool hl_claims_sort(struct hl_claims *claims);

/* Stores the distinct pointers that a value is claimed to be at an instruction. Returns how many.
 */
size_t hl_claims_at(const struct hl_claims *claims, uint32_t value, uint32_t instruction,
                    struct hl_fact *pointers, size_t capacity);
