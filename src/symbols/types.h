/*
 * The layout of variables and types, from DWARF. Asking for a variable takes the object's turn, as
 * in source.h. The types that come back never change, so any thread may walk them.
 */
#pragma once

#include "symbols/symbols.h"

enum hl_type_kind {
    HL_TYPE_SCALAR, /* also a library type whose inside is its own affair, such as std::atomic */
    HL_TYPE_RECORD, /* a struct, class or union */
    HL_TYPE_ARRAY,
};

struct hl_member {
    const char *name;
    const struct hl_type *type;
    uint64_t offset;
    uint64_t
        size; /* of a bit field, the bytes that it touches; of a flexible array, all the rest */
    uint32_t bits; /* the width of a bit field; otherwise 0 */
};

struct hl_type {
    enum hl_type_kind kind;
    const char *name; /* "struct order", "char *", "long int[4]" */
    uint64_t size;

    /* Those of base classes and of unnamed structs and unions count as the record's own. */
    const struct hl_member *members;
    size_t member_count;
    bool open_ended; /* it ends in a flexible array */
    bool has_vtable;

    const struct hl_type *element;
    uint64_t count; /* 0 when not known */
};

struct hl_variable {
    const char *name;           /* with its scope: "shop::books", "parse::buffer" */
    const struct hl_type *type; /* NULL when it cannot be read */
};

/* What DWARF says of the variable that a symbol of the object names. */
bool hl_object_variable(struct hl_object *object, const struct hl_symbol *symbol,
                        struct hl_variable *variable);

/* The thread-local variable at an offset in the object's block, or NULL. */
const struct hl_symbol *hl_object_thread_local(struct hl_object *object, uint64_t offset);
