/* .debug_abbrev, digested for stepping over entries quickly. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "symbols/dwarf/sections.h"

struct hl_attribute_layout {
    uint16_t name;
    uint16_t form;
    int32_t size;      /* or HL_FORM_VARIES */
    uint64_t constant; /* for DW_FORM_implicit_const */
};

struct hl_abbreviation {
    uint64_t code;
    unsigned tag;
    bool has_children;
    bool is_declaration;
    bool has_code;
    bool points_outside; /* to another unit, or to a location list */
    int64_t size;        /* of all the attributes, or HL_FORM_VARIES */
    int64_t sibling;     /* the offset of a four-byte DW_AT_sibling, if `size` is fixed; or -1 */
    const struct hl_attribute_layout *attributes;
    size_t attribute_count;
};

struct hl_abbreviations {
    const struct hl_abbreviation *items; /* by rising code */
    size_t count;
    bool refers_to_other_units;
};

/* Remembers recent tables, since dwz lets thousands of units share one. Zeroed is empty. */
struct hl_abbreviation_cache {
    struct hl_map tables;
    struct hl_arena arena;
    size_t bytes_read;
};

/* Valid until the next call. NULL when memory runs out. A damaged table is cut short. */
const struct hl_abbreviations *hl_abbreviations_read(struct hl_abbreviation_cache *cache,
                                                     struct hl_cursor table,
                                                     const struct hl_dwarf_encoding *encoding);

static inline const struct hl_abbreviation *
hl_abbreviation_find(const struct hl_abbreviations *table, uint64_t code)
{
    size_t index = code - 1 < table->count && table->items[code - 1].code == code
                       ? (size_t)code - 1
                       : hl_partition_point(i, table->count, table->items[i].code < code);
    return index < table->count && table->items[index].code == code ? &table->items[index] : NULL;
}

void hl_abbreviation_cache_free(struct hl_abbreviation_cache *cache);
