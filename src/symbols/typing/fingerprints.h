/*
 * Tells when a DWARF expression and the code compute the same value. Each unknown value stands for
 * a random number. Sums and multiples are worked out on those, and other operations are hashed, so
 * equal computations give equal numbers. Extensions from 32 bits are ignored.
 */
#pragma once

#include "symbols/typing/locations.h"
#include "symbols/typing/values.h"

uint64_t hl_fingerprint_unknown(uint32_t value);

static inline uint64_t hl_fingerprint_of(const struct hl_values *values, struct hl_term term)
{
    return values->list.items[term.value].fingerprint + term.offset;
}

/* Of base + index * scale, in an instruction's operand. */
uint64_t hl_fingerprint_of_sum(const struct hl_values *values, uint32_t instruction);

/* These take the places before the instruction, and are false for what they cannot compute. */
bool hl_fingerprint_of_result(const struct hl_values *values, const struct hl_places *places,
                              uint32_t instruction, uint64_t *result);
bool hl_fingerprint_of_variable(const struct hl_values *values, const struct hl_places *places,
                                const struct hl_location *computed, uint64_t *result);
