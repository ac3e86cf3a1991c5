#include "symbols/dwarf/type_name.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/spelling.h"

bool hl_entry_is_qualifier(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
           tag == DW_TAG_atomic_type;
}

static const char *keyword_of(int tag)
{
    switch (tag) {
    case DW_TAG_structure_type:
        return "struct ";
    case DW_TAG_class_type:
        return "class ";
    case DW_TAG_union_type:
        return "union ";
    case DW_TAG_enumeration_type:
        return "enum ";
    default:
        return "";
    }
}

int hl_entry_language(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    return dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

static void add_own_name(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type,
                         bool with_keyword)
{
    int tag = dwarf_tag(type);
    const char *name = hl_entry_qualified_name(info, type);
    if (!name)
        name = tag == DW_TAG_subroutine_type ? "(function)" : "(unnamed)";
    if (hl_entry_language(type) == DW_LANG_Rust) {
        hl_spell_rust_type(out, name);
        return;
    }
    if (with_keyword && !hl_starts_with(name, "std::"))
        hl_buffer_add_text(out, keyword_of(tag));
    hl_spell_cxx(out, name);
}

static void add_name(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type,
                     bool with_keyword, int depth)
{
    int tag = dwarf_tag(type);
    const char *suffix = hl_entry_is_qualifier(type) ? "" : NULL;
    if (tag == DW_TAG_pointer_type && !dwarf_diename(type))
        suffix = " *";
    else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
        suffix = " &";
    else if (tag == DW_TAG_array_type)
        suffix = "[]";

    if (!suffix) {
        add_own_name(out, info, type, with_keyword);
        return;
    }
    Dwarf_Die inner;
    if (depth < HL_DEEPEST_ENTRY && hl_entry_reference(type, DW_AT_type, &inner))
        add_name(out, info, &inner, with_keyword, depth + 1);
    else
        hl_buffer_add_text(out, "void");
    bool after_star = out->size > 0 && out->data[out->size - 1] == '*';
    hl_buffer_add_text(out, suffix + (after_star && suffix[0] == ' '));
}

void hl_type_name_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type)
{
    add_name(out, info, type, true, 0);
}

void hl_parameter_types_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *function)
{
    /* An inlined or cloned copy may have lost parameters. */
    Dwarf_Die origin = *function;
    Dwarf_Die parameter;
    Dwarf_Die type;
    hl_entry_reference(function, DW_AT_abstract_origin, &origin);
    const char *separator = "";
    hl_buffer_add_char(out, '(');
    HL_FOR_EACH_CHILD (parameter, &origin) {
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
            dwarf_hasattr_integrate(&parameter, DW_AT_artificial) ||
            !hl_entry_reference(&parameter, DW_AT_type, &type))
            continue;
        hl_buffer_add_text(out, separator);
        add_name(out, info, &type, false, 0);
        separator = ", ";
    }
    hl_buffer_add_char(out, ')');
}
