/* Finds a fact for each value that an address is computed from, over all paths. */
#pragma once

#include "symbols/typing/choice.h"
#include "symbols/typing/claims.h"

struct hl_solver {
    struct hl_values values;
    struct hl_bindings bindings;
    struct hl_claims claims;
    struct hl_fact *facts; /* of each value, from how it is computed; claims come on top */
};

/* False when memory runs out. */
bool hl_solver_run(struct hl_solver *solver);

/* All that is known of a term at an instruction. */
struct hl_fact hl_solver_fact(const struct hl_solver *solver, struct hl_term term,
                              uint32_t instruction);

struct hl_target {
    struct hl_candidate place; /* unless it is located, its evidence says why not */
    struct hl_location *variable;
};

/* What a term points to at an instruction. */
struct hl_target hl_solver_pointee(const struct hl_solver *solver, struct hl_term term,
                                   uint32_t instruction);

/* What an instruction touches, `skipped` bytes into its operand. */
struct hl_target hl_solver_target(const struct hl_solver *solver, uint32_t instruction,
                                  uint64_t skipped, unsigned size);
