/* The encodings of DWARF's values, for the parts that are read without libdw. */
#pragma once

#include "base/cursor.h"

struct hl_dwarf_encoding {
    uint16_t version;
    uint8_t offset_size;
    uint8_t address_size;
};

struct hl_form_value {
    unsigned form;
    uint64_t number;      /* of a block, its size */
    const uint8_t *bytes; /* of a block or an inline string */
};

enum { HL_FORM_VARIES = -1 };

/* In bytes; HL_FORM_VARIES also for a form that is unknown. */
int hl_form_size(unsigned form, const struct hl_dwarf_encoding *encoding);

/* An unknown form counts as an overrun, since nothing after it can be found. */
struct hl_form_value hl_form_read(struct hl_cursor *cursor, unsigned form,
                                  const struct hl_dwarf_encoding *encoding);

/* An unsigned number of up to 8 bytes. */
uint64_t hl_read_sized(struct hl_cursor *cursor, size_t size);

/* From a table of such numbers; 0 past its end. */
static inline uint64_t hl_number_at(struct hl_cursor table, uint64_t index, size_t size)
{
    hl_cursor_items(&table, index, size);
    return hl_read_sized(&table, size);
}

/* The length that starts a unit or a line table, which also sets the size of its offsets. */
uint64_t hl_read_initial_length(struct hl_cursor *cursor, struct hl_dwarf_encoding *encoding);

/* Steps over a unit, and gives all of it with its length. */
struct hl_cursor hl_read_unit(struct hl_cursor *cursor);

/* NULL, and an overrun, when it is not terminated. */
const char *hl_read_string(struct hl_cursor *cursor);

static inline uint64_t hl_read_leb128(struct hl_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift = HL_MIN(shift + 7, 64)) {
        uint8_t byte = hl_cursor_u8(cursor);
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7)
                                                            : value;
    }
}

static inline uint64_t hl_read_uleb128(struct hl_cursor *cursor)
{
    return hl_read_leb128(cursor, false);
}
