/* The values that need a type: those that addresses are computed from, here or by a string
 * function. */
#pragma once

#include "symbols/typing/values.h"

/* A flag for each value. NULL when memory runs out. */
bool *hl_values_behind_addresses(const struct hl_values *values);
