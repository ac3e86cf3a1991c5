/* Code as its programmer knows it: under any inlined library code, and with overloads apart. */
#pragma once

#include "analysis/keys/key.h"

extern const struct hl_key hl_own_symbol_key, hl_own_line_key;

/* Like those, but all code without a line of the program is one row, with an empty label. */
extern const struct hl_key hl_program_function_key, hl_program_line_key;

/* The symbol, with a C++ function's parameters. Empty for code without one. */
extern const struct hl_key hl_signature_key;
