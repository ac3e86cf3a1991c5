/* Evaluates the DWARF expression of a computed location on fingerprints. */
#pragma once

#include "symbols/typing/locations.h"
#include "symbols/typing/values.h"

/* False for an expression that it cannot follow. */
bool hl_fingerprint_of_variable(const struct hl_values *values, const struct hl_places *places,
                                const struct hl_location *computed, uint64_t *result);
