/*
 * The layout of types, from DWARF. They never change, so any thread may walk them. A type that
 * several units of an object describe is one hl_type.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum hl_type_kind {
    HL_TYPE_SCALAR,
    HL_TYPE_POINTER, /* or a reference, or an array descriptor; dwarf/layout.h has its target */
    HL_TYPE_RECORD,  /* a struct, class or union, or a Rust enum */
    HL_TYPE_ARRAY,
    HL_TYPE_OPAQUE, /* of a member whose type is described nowhere: it has a name and no size */
};

enum hl_member_role {
    HL_MEMBER_FIELD,
    HL_MEMBER_VTABLE,       /* the pointer to it */
    HL_MEMBER_BASE,         /* a base class */
    HL_MEMBER_VIRTUAL_BASE, /* its offset depends on the whole object's class, and is given as 0 */
    HL_MEMBER_TAG,          /* of a Rust enum */
    HL_MEMBER_VARIANT,      /* of a Rust enum: a record that spans the whole enum */
};

struct hl_member {
    const char *name; /* NULL for a base class, and for an unnamed struct or union */
    const struct hl_type *type;
    enum hl_member_role role;
    uint64_t offset;
    /*
     * Of a bit field, the bytes that it touches; of an opaque member, those up to the next. Among
     * `members`, a flexible array has UINT64_MAX.
     */
    uint64_t size;
    uint32_t alignment;
    uint32_t bits;      /* the width of a bit field; otherwise 0 */
    uint32_t first_bit; /* of a bit field within the byte at `offset`, in the target's bit order */
};

struct hl_type {
    enum hl_type_kind kind;
    const char *name; /* "struct order", "char *", "long int[4]" */
    uint64_t size;
    uint32_t alignment; /* as declared, or else as the members imply */

    /* As the source has them, with bases, unnamed records and members of no size. */
    const struct hl_member *declared;
    size_t declared_count;
    /* The named fields that hold bytes, with those of bases, unnamed records and variants. */
    const struct hl_member *members;
    size_t member_count;
    bool is_union; /* or a Rust enum */
    bool is_packed;
    bool is_value;   /* a library type that is shown whole, such as std::atomic */
    bool is_library; /* of the language's standard library or runtime */
    bool open_ended; /* it ends in a flexible array */
    bool has_vtable;
    bool is_synthetic; /* a record that DWARF does not define, such as a hash table's block */

    const struct hl_type *element;
    uint64_t count; /* 0 when not known */
};

/* Whether reports name its members. */
static inline bool hl_type_has_fields(const struct hl_type *type)
{
    return type->kind == HL_TYPE_RECORD && !type->is_value;
}
