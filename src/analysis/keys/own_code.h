/* Code as its programmer knows it: under any inlined library code, and with overloads apart. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_own_symbol_key, hl_own_line_key;

/* Like those, but all code without a line of the program is one row, with an empty label. */
extern const struct hl_key hl_program_function_key, hl_program_line_key;

/* The symbol, with a C++ function's parameters. Empty for code without one. */
extern const struct hl_key hl_signature_key;

/* The own line with its file's whole path and its binary, for finding the line's text. */
extern const struct hl_key hl_own_place_key;

/* Takes a value of that key apart. Returns the binary, or NULL when the line is not known. */
struct hl_object *hl_key_source_place(struct hl_key_value value, struct hl_source_line *line);
