/* Finds when each access runs and which object it goes to, so that accesses can be related. */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/values.h"

/*
 * Completes the accesses, of which there is one for each instruction that touches memory, and adds
 * the passed values. False when memory runs out.
 */
bool hl_find_contexts(const struct hl_values *values, struct hl_inference *inference);
