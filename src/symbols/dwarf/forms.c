#include "symbols/dwarf/forms.h"

#include <dwarf.h>

int hl_form_size(unsigned form, const struct hl_dwarf_encoding *encoding)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sup8:
    case DW_FORM_ref_sig8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return encoding->address_size;
    case DW_FORM_ref_addr:
        return encoding->version == 2 ? encoding->address_size : encoding->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return encoding->offset_size;
    default:
        return HL_FORM_VARIES;
    }
}

uint64_t hl_read_sized(struct hl_cursor *cursor, size_t size)
{
    if (size == sizeof(uint32_t))
        return hl_cursor_u32(cursor);
    bool big_endian = cursor->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    const uint8_t *bytes = hl_cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

uint64_t hl_read_initial_length(struct hl_cursor *cursor, struct hl_dwarf_encoding *encoding)
{
    uint32_t length = hl_cursor_u32(cursor);
    encoding->offset_size = length == UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    return length == UINT32_MAX ? hl_cursor_u64(cursor) : length;
}

struct hl_cursor hl_read_unit(struct hl_cursor *cursor)
{
    struct hl_cursor start = *cursor;
    struct hl_dwarf_encoding encoding;
    hl_cursor_bytes(cursor, hl_read_initial_length(cursor, &encoding));
    return hl_cursor_part(&start, start.left - cursor->left);
}

const char *hl_read_string(struct hl_cursor *cursor)
{
    size_t length = cursor->left > 0 ? strnlen((const char *)cursor->next, cursor->left) : 0;
    return (const char *)hl_cursor_bytes(cursor, length + 1);
}

static struct hl_form_value read_block(struct hl_cursor *cursor, unsigned form, uint64_t size)
{
    const uint8_t *bytes = hl_cursor_bytes(cursor, size);
    return (struct hl_form_value){form, bytes ? size : 0, bytes};
}

struct hl_form_value hl_form_read(struct hl_cursor *cursor, unsigned form,
                                  const struct hl_dwarf_encoding *encoding)
{
    if (form == DW_FORM_indirect)
        form = (unsigned)hl_read_uleb128(cursor);
    int size = hl_form_size(form, encoding);
    if (size != HL_FORM_VARIES)
        return (struct hl_form_value){form, hl_read_sized(cursor, (size_t)size)};
    switch (form) {
    case DW_FORM_string:
        return (struct hl_form_value){form, 0, (const uint8_t *)hl_read_string(cursor)};
    case DW_FORM_block1:
        return read_block(cursor, form, hl_cursor_u8(cursor));
    case DW_FORM_block2:
        return read_block(cursor, form, hl_cursor_u16(cursor));
    case DW_FORM_block4:
        return read_block(cursor, form, hl_cursor_u32(cursor));
    case DW_FORM_block:
    case DW_FORM_exprloc:
        return read_block(cursor, form, hl_read_uleb128(cursor));
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_str_index:
    case DW_FORM_GNU_addr_index:
        return (struct hl_form_value){form, hl_read_leb128(cursor, form == DW_FORM_sdata)};
    default:
        return read_block(cursor, form, UINT64_MAX);
    }
}
