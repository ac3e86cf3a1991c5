/*
 * Code reads and writes a bit field by the byte or word, along with its neighbours. The masks,
 * shifts and tests that follow a load tell which of the bits were wanted.
 */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/values.h"

/* Narrows the width of the accesses that cover a bit field. False when memory runs out. */
bool hl_narrow_to_bit_fields(const struct hl_values *values, struct hl_inference *inference);
