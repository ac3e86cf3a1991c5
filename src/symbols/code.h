/*
 * An object's machine code. Any thread may call these, also while it holds the lock of the debug
 * information. Results live as long as the object.
 */
#pragma once

#include "code/function.h"
#include "symbols/elf/file.h"
#include "symbols/symbols.h"

/* NULL without the binary itself, or without a decoder for it. */
const struct hl_code *hl_object_code(struct hl_object *object);

/* The function that holds an address, or NULL. A cold part is a function of its own. */
const struct hl_function *hl_object_function_at(struct hl_object *object, uint64_t address);

/* Only where that function lies, which needs no decoding. */
const struct hl_code_range *hl_object_function_range(struct hl_object *object, uint64_t address);

/* Opens a handle on the binary that is the caller's own. False without one. */
bool hl_object_open_binary(struct hl_object *object, struct hl_elf *elf);
