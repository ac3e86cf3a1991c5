#include "symbols/dwarf/abbreviations.h"

#include <dwarf.h>

enum { MOST_BYTES_CACHED = 128 << 10, MOST_ATTRIBUTES = 128 };

static bool read_attribute(struct hl_cursor *table, const struct hl_dwarf_encoding *encoding,
                           struct hl_attribute_layout *attribute)
{
    attribute->name = (uint16_t)hl_read_uleb128(table);
    attribute->form = (uint16_t)hl_read_uleb128(table);
    attribute->size = hl_form_size(attribute->form, encoding);
    attribute->constant =
        attribute->form == DW_FORM_implicit_const ? hl_read_leb128(table, true) : 0;
    return attribute->form != 0;
}

static void summarize(struct hl_abbreviation *abbreviation, struct hl_abbreviations *table)
{
    for (size_t i = 0; i < abbreviation->attribute_count; i++) {
        const struct hl_attribute_layout *attribute = &abbreviation->attributes[i];
        abbreviation->is_declaration |= attribute->name == DW_AT_declaration;
        abbreviation->has_code |=
            attribute->name == DW_AT_low_pc || attribute->name == DW_AT_ranges;
        bool refers = attribute->form == DW_FORM_ref_addr || attribute->form == DW_FORM_indirect;
        table->refers_to_other_units |= refers;
        abbreviation->points_outside |=
            refers || (attribute->form == DW_FORM_sec_offset &&
                       (attribute->name == DW_AT_location || attribute->name == DW_AT_frame_base));
        if (attribute->name == DW_AT_sibling && attribute->form == DW_FORM_ref4)
            abbreviation->sibling = abbreviation->size;
        if (abbreviation->size != HL_FORM_VARIES)
            abbreviation->size = attribute->size == HL_FORM_VARIES
                                     ? HL_FORM_VARIES
                                     : abbreviation->size + attribute->size;
    }
}

static int compare_codes(const void *left, const void *right)
{
    return HL_COMPARE(((const struct hl_abbreviation *)left)->code,
                      ((const struct hl_abbreviation *)right)->code);
}

static bool read_table(struct hl_cursor *bytes, const struct hl_dwarf_encoding *encoding,
                       struct hl_arena *arena, struct hl_abbreviations *table)
{
    HL_ARRAY(struct hl_abbreviation) list = {0};
    struct hl_attribute_layout attributes[MOST_ATTRIBUTES];
    bool done = true, sorted = true;
    for (uint64_t code; done && (code = hl_read_uleb128(bytes)) != 0;) {
        struct hl_abbreviation next = {.code = code, .sibling = -1};
        next.tag = (unsigned)hl_read_uleb128(bytes);
        next.has_children = hl_cursor_u8(bytes) != 0;
        size_t count = 0;
        while (count < MOST_ATTRIBUTES && read_attribute(bytes, encoding, &attributes[count]))
            count++;
        if (count == MOST_ATTRIBUTES)
            break;
        next.attribute_count = count;
        next.attributes = hl_arena_copy(arena, attributes, (count + 1) * sizeof(*attributes));
        if (next.attributes)
            summarize(&next, table);
        sorted &= code == list.count + 1;
        done = next.attributes && hl_array_push(&list, next);
    }
    if (!sorted)
        hl_array_sort(&list, compare_codes);
    if (done && list.count > 0) {
        table->items = hl_arena_copy(arena, list.items, list.count * sizeof(*list.items));
        done = table->items != NULL;
    }
    table->count = done ? list.count : 0;
    hl_array_free(&list);
    return done;
}

const struct hl_abbreviations *hl_abbreviations_read(struct hl_abbreviation_cache *cache,
                                                     struct hl_cursor table,
                                                     const struct hl_dwarf_encoding *encoding)
{
    const uint64_t key[] = {(uintptr_t)table.next, (uint64_t)encoding->version << 16 |
                                                       (unsigned)encoding->offset_size << 8 |
                                                       encoding->address_size};
    if (cache->tables.key_words == 0)
        cache->tables = hl_map_make(HL_COUNT(key), sizeof(struct hl_abbreviations));
    struct hl_abbreviations *known = hl_map_find(&cache->tables, key);
    if (known)
        return known;

    if (cache->bytes_read > MOST_BYTES_CACHED) {
        hl_map_clear(&cache->tables);
        hl_arena_reset(&cache->arena);
        cache->bytes_read = 0;
    }
    size_t before = table.left;
    known = hl_map_insert(&cache->tables, key, NULL);
    if (!known || !read_table(&table, encoding, &cache->arena, known))
        return NULL;
    cache->bytes_read += before - table.left;
    return known;
}

void hl_abbreviation_cache_free(struct hl_abbreviation_cache *cache)
{
    hl_map_free(&cache->tables);
    hl_arena_free(&cache->arena);
}
