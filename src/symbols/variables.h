/* Global and thread-local variables. Asking DWARF for one holds the object's lock. */
#pragma once

#include "symbols/symbols.h"
#include "symbols/types.h"

struct hl_variable {
    const char *name;           /* with its scope: "shop::books", "parse::buffer" */
    const struct hl_type *type; /* NULL when it cannot be read */
};

/* What DWARF says of the variable that a symbol of the object names. */
bool hl_object_variable(struct hl_object *object, const struct hl_symbol *symbol,
                        struct hl_variable *variable);

/* The thread-local variable at an offset in the object's block, or NULL. */
const struct hl_symbol *hl_object_thread_local(struct hl_object *object, uint64_t offset);
