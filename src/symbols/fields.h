/* From bytes of an object to the fields that hold them. */
#pragma once

#include "base/buffer.h"
#include "base/compiler.h"
#include "symbols/types.h"

/* What an array, or an array of arrays, is made of. Any other type is its own. */
const struct hl_type *hl_type_innermost(const struct hl_type *type);

/* How much an access covers. Of a unit with bit fields, its code may show the part that counts. */
struct hl_access_width {
    uint8_t size;      /* in bytes; 0 when not known */
    int8_t first_bit;  /* from its start; an update may read less than it changes */
    uint8_t bit_count; /* 0 for all of `size` */
};

/* Bits of an object, from `first` to `last`. */
struct hl_bit_extent {
    uint64_t first, last;
};

/* Those that count in an access at an offset; one byte if its size is not known. */
struct hl_bit_extent hl_bits_at(uint64_t offset, struct hl_access_width width);

/* Those that hold a member's value. */
struct hl_bit_extent hl_member_bits(const struct hl_member *member);

static inline bool hl_bits_overlap(struct hl_bit_extent left, struct hl_bit_extent right)
{
    return HL_MAX(left.first, right.first) <= HL_MIN(left.last, right.last);
}

/* Whether a bit field lies among some bits, at any depth. */
bool hl_type_has_bit_field(const struct hl_type *type, struct hl_bit_extent bits);

/* As `most_elements`, this ends the way at the first array. */
#define HL_WHOLE_ARRAYS UINT64_MAX
/* And this shows every index. */
#define HL_ALL_INDEXES (UINT64_MAX - 1)

/*
 * Appends the way from an object to the byte at `offset`: "[2].levels[].price". Indexes are shown
 * while the arrays on the way have at most `most_elements` together. Members that share the byte,
 * as in a union, read ".{whole|parts}", and a byte of padding ".(no field)". The way leads to the
 * first of the bits that count in `width`, and the bit fields among the others are alternatives
 * too.
 *
 * Returns a hash of that text, less any "[]" at its end. It is quick to make, for `path` may be
 * NULL.
 */
enum { HL_EMPTY_PATH = 1 };
uint64_t hl_type_path(const struct hl_type *type, uint64_t offset, struct hl_access_width width,
                      uint64_t most_elements, struct hl_buffer *path);

/* Whether the ways to two bytes first differ in an index. */
bool hl_type_parts_at_array(const struct hl_type *type, uint64_t one, uint64_t other);

/* The scalar that starts at `offset`, or NULL when there is none or more than one. */
const struct hl_type *hl_type_scalar_at(const struct hl_type *type, uint64_t offset);

/* Its size, but for the padding at the end of a base, where later members may lie. */
uint64_t hl_member_data_size(const struct hl_member *member);
