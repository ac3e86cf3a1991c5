/* Finds when each access runs and which object it goes to, so that accesses can be related. */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/values.h"

/* `accesses` has one for each instruction that touches memory. False when memory runs out. */
bool hl_set_access_contexts(const struct hl_values *values, struct hl_access_type *accesses);
