#include "symbols/dwarf/supplementary.h"

#include <dwarf.h>

#include "base/packer.h"

struct offsets HL_ARRAY_OF(size_t);

bool hl_supplementary_link(const struct hl_elf *elf, const char **name, struct hl_binary_id *id)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(elf, ".gnu_debugaltlink", &section))
        return hl_elf_read_debug_sup(elf, name, id) && (*name)[0] != '\0';
    struct hl_cursor link = hl_elf_contents(elf, &section);
    *name = hl_read_string(&link);
    *id = hl_binary_id_make(link.next, link.left);
    return *name != NULL;
}

/* Lists the last byte of each DW_FORM_ref_sup4 among the abbreviations. */
static bool find_forms(const struct hl_section_contents *abbreviations, struct offsets *places)
{
    struct hl_cursor rest = hl_contents_at(abbreviations, 0);
    while (rest.left > 0) {
        if (hl_read_uleb128(&rest) == 0)
            continue;
        hl_read_uleb128(&rest); /* the tag, and whether it has children */
        hl_cursor_u8(&rest);
        for (uint64_t form = 1; form != 0;) {
            hl_read_uleb128(&rest);
            form = hl_read_uleb128(&rest);
            if (form == DW_FORM_implicit_const)
                hl_read_leb128(&rest, true);
            if (form == DW_FORM_ref_sup4 &&
                !hl_array_push(places, abbreviations->size - rest.left - 1))
                return false;
        }
    }
    return true;
}

/* The GNU form's code takes two bytes where the standard one takes one. */
static bool widen_forms(struct hl_section_contents *abbreviations, const struct offsets *places,
                        struct hl_error *error)
{
    size_t end = abbreviations->size;
    uint8_t *bytes = hl_contents_edit(abbreviations, places->count, error);
    for (size_t i = places->count; bytes && i-- > 0; end = places->items[i]) {
        size_t place = places->items[i];
        memmove(bytes + place + i + 2, bytes + place + 1, end - place - 1);
        bytes[place + i] = 0x80 | (DW_FORM_GNU_ref_alt & 0x7f);
        bytes[place + i + 1] = DW_FORM_GNU_ref_alt >> 7;
    }
    return bytes != NULL;
}

static bool move_table_offsets(struct hl_section_contents *units, const struct offsets *places,
                               struct hl_error *error)
{
    if (units->size == 0)
        return true;
    uint8_t *bytes = hl_contents_edit(units, 0, error);
    for (struct hl_cursor rest = hl_contents_at(units, 0); bytes && rest.left > 0;) {
        struct hl_dwarf_encoding encoding;
        struct hl_cursor unit = hl_cursor_part(&rest, hl_read_initial_length(&rest, &encoding));
        if (hl_cursor_u16(&unit) >= 5)
            hl_cursor_u16(&unit); /* the kind of unit, and the size of an address */
        const uint8_t *field = unit.next;
        uint32_t offset = hl_cursor_u32(&unit);
        if (unit.overrun || encoding.offset_size != sizeof(offset))
            return hl_fail(error, HL_ERROR_INPUT, "its units are damaged");
        offset += (uint32_t)hl_partition_point(i, places->count, places->items[i] < offset);
        hl_store_u32(bytes + (field - bytes), offset, unit.swapped);
    }
    return bytes != NULL;
}

bool hl_supplementary_convert_references(struct hl_dwarf_sections *sections, struct hl_error *error)
{
    struct offsets places = {0};
    struct hl_section_contents *of = sections->of;
    bool done = find_forms(&of[HL_DEBUG_ABBREV], &places) || hl_fail_memory(error);
    if (done && places.count > 0)
        done = widen_forms(&of[HL_DEBUG_ABBREV], &places, error) &&
               move_table_offsets(&of[HL_DEBUG_INFO], &places, error) &&
               move_table_offsets(&of[HL_DEBUG_TYPES], &places, error);
    hl_array_free(&places);
    return done;
}
