/*
 * Go's runtime allocates and looks keys up through untyped pointers. Its first argument is the
 * descriptor of a type, whose address DWARF gives with each type.
 */
#pragma once

#include "symbols/typing/facts.h"
#include "symbols/typing/subject.h"

/* False for any other callee. `descriptor` is what is known of the first argument. */
bool hl_go_runtime_result(struct hl_typing_subject *subject, const struct hl_instruction *call,
                          const struct hl_fact *descriptor, struct hl_fact *result);
