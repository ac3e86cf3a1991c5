#include "symbols/record_source.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbols/dwarf/declarator.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/spelling.h"

enum { GO_EMBEDDED_FIELD = 0x2903, C_PLUS_PLUS_17 = 0x2a, C_PLUS_PLUS_20 = 0x2b, C_17 = 0x2c };

static enum hl_language language_of(Dwarf_Die *entry)
{
    switch (hl_entry_language(entry)) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case C_17:
        return HL_LANGUAGE_C;
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case C_PLUS_PLUS_17:
    case C_PLUS_PLUS_20:
        return HL_LANGUAGE_CXX;
    case DW_LANG_Rust:
        return HL_LANGUAGE_RUST;
    case DW_LANG_Go:
        return HL_LANGUAGE_GO;
    default:
        return HL_LANGUAGE_OTHER;
    }
}

static void add_rust_type(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *owner,
                          int depth)
{
    Dwarf_Die type, range;
    uint64_t count = 0;
    if (depth == HL_DEEPEST_ENTRY || !hl_entry_reference(owner, DW_AT_type, &type)) {
        hl_buffer_add_text(out, "()");
    } else if (dwarf_tag(&type) == DW_TAG_array_type && dwarf_child(&type, &range) == 0) {
        hl_entry_number(&range, DW_AT_count, &count);
        hl_buffer_add_char(out, '[');
        add_rust_type(out, info, &type, depth + 1);
        hl_buffer_format(out, "; %" PRIu64 "]", count);
    } else {
        hl_type_name_add(out, info, &type);
    }
}

/* The length of "example.com/shop." in "example.com/shop.Order[int]". */
static size_t go_package_length(const char *name)
{
    const char *dot = memrchr(name, '.', strcspn(name, "["));
    return dot ? (size_t)(dot + 1 - name) : 0;
}

/* Source names a package by the end of its path, and its own package not at all. */
static void add_go_type(struct hl_buffer *out, const char *name, const char *record)
{
    size_t own = go_package_length(record);
    while (*name) {
        const char *end = name + strcspn(name, "[]*(){},; ");
        const char *slash = memrchr(name, '/', (size_t)(end - name));
        if (own > 0 && name + own <= end && strncmp(name, record, own) == 0)
            name += own;
        else if (slash)
            name = slash + 1;
        end += *end != '\0';
        hl_buffer_add(out, name, (size_t)(end - name));
        name = end;
    }
}

static void add_go_field(struct hl_buffer *out, Dwarf_Die *member, const char *record)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    bool is_embedded = false;
    dwarf_formflag(dwarf_attr(member, GO_EMBEDDED_FIELD, &attribute), &is_embedded);
    if (!is_embedded)
        hl_buffer_format(out, "%s ", dwarf_diename(member) ? dwarf_diename(member) : "_");
    if (hl_entry_reference(member, DW_AT_type, &type) && dwarf_diename(&type))
        add_go_type(out, dwarf_diename(&type), record);
}

static const char *access_of(Dwarf_Die *member, bool is_class)
{
    uint64_t access = is_class ? DW_ACCESS_private : DW_ACCESS_public;
    hl_entry_number(member, DW_AT_accessibility, &access);
    return access == DW_ACCESS_public      ? "public"
           : access == DW_ACCESS_protected ? "protected"
                                           : "private";
}

static void add_member(struct hl_buffer *out, struct hl_declarator *writer, Dwarf_Die *member,
                       enum hl_language language, const char *record)
{
    if (language == HL_LANGUAGE_GO) {
        add_go_field(out, member, record);
    } else if (language == HL_LANGUAGE_RUST) {
        hl_buffer_format(out, "%s: ", dwarf_diename(member) ? dwarf_diename(member) : "_");
        add_rust_type(out, writer->info, member, 0);
    } else {
        hl_declare_member(writer, out, member);
    }
}

static const char *take(struct hl_arena *arena, struct hl_buffer *text, bool *done)
{
    const char *copy = text->failed ? NULL : hl_arena_string(arena, hl_buffer_string(text));
    hl_buffer_free(text);
    *done &= copy != NULL;
    return copy;
}

static void add_name(struct hl_buffer *out, const struct hl_type *record, Dwarf_Die *entry,
                     enum hl_language language)
{
    const char *name = dwarf_diename(entry);
    if (!name) {
        const char *colon = strrchr(record->name, ':');
        hl_buffer_add_text(out, colon ? colon + 1 : record->name);
    } else if (language == HL_LANGUAGE_GO) {
        hl_buffer_add_text(out, name + go_package_length(name));
    } else {
        (language == HL_LANGUAGE_RUST ? hl_spell_rust_type : hl_spell_cxx)(out, name);
    }
}

static bool read_source(struct hl_debug_info *info, const struct hl_type *record, Dwarf_Die *entry,
                        struct hl_arena *arena, struct hl_record_source *source)
{
    struct hl_declarator writer = {info, *entry, .is_cxx = source->language == HL_LANGUAGE_CXX};
    struct hl_buffer text = {0}, functions = {0};
    const char *own_name = dwarf_diename(entry) ? dwarf_diename(entry) : "";
    bool done = true;
    size_t count = 0;
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, entry) {
        int tag = dwarf_tag(&child);
        if (hl_entry_is_data_member(&child) || tag == DW_TAG_inheritance) {
            if (count++ >= record->declared_count)
                break;
            add_member(&text, &writer, &child, source->language, own_name);
            source->members[count - 1] = (struct hl_member_source){
                take(arena, &text, &done), access_of(&child, source->is_class)};
        } else if (dwarf_hasattr(&child, DW_AT_artificial) || !dwarf_diename(&child)) {
            continue;
        } else if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_virtuality)) {
            hl_buffer_add_text(&functions, "    virtual ");
            hl_declare_member(&writer, &functions, &child);
            hl_buffer_add_text(&functions, ";\n");
            source->has_other_members = true;
        } else if (tag != DW_TAG_template_type_parameter &&
                   tag != DW_TAG_template_value_parameter) {
            source->has_other_members = writer.is_cxx;
        }
    }
    add_name(&text, record, entry, source->language);
    source->name = take(arena, &text, &done);
    source->virtual_functions = take(arena, &functions, &done);
    source->inner_types = take(arena, &writer.inner_types, &done);
    if (count != record->declared_count || writer.gave_up)
        source->language = HL_LANGUAGE_OTHER;
    hl_array_free(&writer.defined);
    return done;
}

bool hl_record_source_read(const struct hl_type *record, struct hl_arena *arena,
                           struct hl_record_source *source)
{
    Dwarf_Die entry;
    *source = (struct hl_record_source){
        .members = hl_arena_alloc(arena, record->declared_count + 1, sizeof(*source->members))};
    struct hl_debug_info *info =
        record->is_synthetic ? NULL : hl_debug_info_lock(hl_layout_definition(record, &entry));
    if (!info)
        return true;
    source->language = language_of(&entry);
    source->is_class = dwarf_tag(&entry) == DW_TAG_class_type;
    source->is_typedef = !dwarf_diename(&entry);
    bool done = source->members && read_source(info, record, &entry, arena, source);
    hl_debug_info_unlock(info);
    return done;
}
