/* Walks into a type: which of its parts an access lands on, and which types lie within it. */
#pragma once

#include <string.h>

#include "symbols/types.h"

struct hl_part {
    const struct hl_type *type;
    const char *name; /* of the innermost member on the way; NULL without one */
    uint64_t offset;  /* in the whole, with indexes that are not known or too large taken as 0 */
    bool is_indexed;
    bool is_buffer;                /* an element of an array of bytes */
    const struct hl_type *pointer; /* the one kind of pointer that can start there, or NULL */
};

/*
 * The scalar that `size` bytes at `offset` plus any multiple of `stride` are an access to. False
 * for padding, for a stride that no array on the way explains, and for a size that makes no sense
 * there. A size of 0 fits anything.
 */
bool hl_part_find(const struct hl_type *type, uint64_t offset, uint64_t stride, unsigned size,
                  struct hl_part *part);

/* It ends in an array that objects may extend: a flexible one, or one of a single element. */
bool hl_type_is_extensible(const struct hl_type *type);

enum hl_containment { HL_NOT_INSIDE, HL_INSIDE, HL_INSIDE_UNION };

/* Whether an `inner` starts at `offset` in `outer`, as the whole, a base, a member or an element.
 */
enum hl_containment hl_type_contains(const struct hl_type *outer, uint64_t offset,
                                     const struct hl_type *inner);

/* Steps to the one base, member or element that holds the offset. False when there is not one. */
bool hl_type_step_in(const struct hl_type **type, uint64_t *offset);

/* Whether the way to the offset leads through an array. */
bool hl_type_has_array_at(const struct hl_type *type, uint64_t offset);

/* Each object has its own copy of a type. */
static inline bool hl_same_type(const struct hl_type *left, const struct hl_type *right)
{
    return left == right || (left->size == right->size && strcmp(left->name, right->name) == 0);
}

/*
 * Whether `size` bytes at once are a likely way to read an array of a byte type. Formats on disk or
 * on the wire keep short numbers in unsigned bytes, while `char *` is what C casts to anything.
 */
bool hl_is_read_as_bytes(const struct hl_type *byte, unsigned size);

static inline bool hl_type_is_byte(const struct hl_type *type)
{
    return type->kind == HL_TYPE_SCALAR && type->size == 1;
}
