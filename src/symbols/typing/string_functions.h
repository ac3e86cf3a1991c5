/*
 * The C library writes memcpy, strlen and their like in assembly, which has no parameters in DWARF.
 * What they touch is typed at the call: this finds which argument each of their accesses goes
 * through, and which calls lead to them.
 */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/values.h"

/* They take their pointers first. */
enum { HL_STRING_POINTERS = 2 };

bool hl_calls_string_function(const struct hl_typing_subject *subject, uint32_t instruction);

/* `char`, for an access of a function that takes text. Otherwise NULL. */
const struct hl_type *hl_string_type(struct hl_typing_subject *subject, uint32_t instruction);

/* Sets `argument` in the accesses of such a function. False when memory runs out. */
bool hl_find_string_arguments(const struct hl_values *values, struct hl_inference *inference);
