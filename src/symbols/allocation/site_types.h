/* The types that a site's blocks may have, and the one that a block of some size has. */
#pragma once

#include "base/arena.h"
#include "symbols/types.h"

enum { HL_MOST_SITE_TYPES = 6, HL_TABLE_SIZES = 36 };

struct hl_site_type {
    const struct hl_type *type;
    bool single;    /* it may be a part of the object, so it is no evidence of an array */
    uint8_t header; /* bytes before the first element, where `new T[n]` keeps n for `delete[]` */
};

/* The types that the code treats the result as. */
struct hl_site_types {
    size_t count;
    struct hl_site_type items[HL_MOST_SITE_TYPES];
    const struct hl_type *tables; /* or else a hash table, in each of its HL_TABLE_SIZES */
};

/* Its type may be NULL. */
void hl_site_types_add(struct hl_site_types *types, struct hl_site_type found);

/*
 * The type of one allocation from the site, or of its elements if it is larger. Zeroed when the
 * size fits none of them.
 */
struct hl_site_type hl_site_type_for(const struct hl_site_types *types, uint64_t size);

/*
 * A block that is no whole number of records shows a header with data after it. The site's other
 * blocks are then no arrays, though their sizes may fit. Returns whether this size shows that.
 */
bool hl_site_types_rule_out_array(struct hl_site_types *types, uint64_t size);

/*
 * Records for the block of a Rust hash table, which DWARF calls bytes: the buckets, then a control
 * byte for each and for one more group. NULL when memory runs out.
 */
const struct hl_type *hl_hash_table_types(const char *name, const struct hl_type *bucket,
                                          uint64_t group_size, struct hl_arena *arena);
