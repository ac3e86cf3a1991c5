/* One binary, kernel or JIT map, and the symbols at its addresses. symbols.h tells the rules. */
#pragma once

#include "symbols/identity.h"
#include "symbols/values.h"

/* Reads its symbols, unless that has been done. The functions below do so by themselves. */
void hl_object_load(struct hl_object *object);

/* As it was recorded. */
const char *hl_object_path(const struct hl_object *object);

/* Converts a position to the address that the object's symbols and debug information use. */
bool hl_object_address(struct hl_object *object, uint64_t position, uint64_t *address);

/* The function or variable that covers an address, or NULL. One symbol has one pointer. */
const struct hl_symbol *hl_object_symbol(struct hl_object *object, uint64_t address);

/* The two steps above in one, for code. If a stripped file has no name for it, that is reported. */
const struct hl_symbol *hl_object_symbol_at(struct hl_object *object, uint64_t position);

/* Whether an address is in the global offset table. */
bool hl_object_is_got(struct hl_object *object, uint64_t address);

/* Every symbol, by rising address. */
const struct hl_symbol *hl_object_symbols(struct hl_object *object, size_t *count);

/*
 * Works the image out from one of the file's mappings, reading only the file's headers. Give it the
 * executable mapping: with lld and mold, a small one of another kind can fit several segments.
 */
bool hl_object_image(struct hl_object *object, uint64_t start, uint64_t length,
                     uint64_t file_offset, bool executable, struct hl_image *image);

/* The demangled name of the symbol at an address, or NULL. Takes the lock. */
const char *hl_object_function(struct hl_object *object, uint64_t address);
