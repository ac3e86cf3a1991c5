/* Go looks keys up in its runtime, which returns an untyped pointer to the value. */
#pragma once

#include "symbols/typing/subject.h"

bool hl_is_go_map_call(const struct hl_typing_subject *subject, const struct hl_instruction *call);

/* The type of the values, given what a map points to, as Go up to 1.23 describes it; or NULL. */
const struct hl_type *hl_go_map_values(struct hl_debug_info *info, const struct hl_type *table);

/*
 * The same from the runtime's descriptor of the map's type, if a variable of the function has that
 * type. A map that does not escape has no location in DWARF.
 */
const struct hl_type *hl_go_declared_map_values(struct hl_typing_subject *subject,
                                                uint64_t descriptor);
