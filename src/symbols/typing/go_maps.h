/* Go looks keys up in its runtime, which returns an untyped pointer to the value. */
#pragma once

#include "symbols/typing/subject.h"

bool hl_is_go_map_call(const struct hl_typing_subject *subject, const struct hl_instruction *call);

/* The type of the values, given what a map points to, as Go up to 1.23 describes it; or NULL. */
const struct hl_type *hl_go_map_values(struct hl_debug_info *info, const struct hl_type *table);
