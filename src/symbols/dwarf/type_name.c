#include "symbols/dwarf/type_name.h"

#include <dwarf.h>

#include "base/text.h"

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

static void add_name(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type, int depth)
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
        const char *name = hl_entry_qualified_name(info, type);
        if (!name)
            name = tag == DW_TAG_subroutine_type ? "(function)" : "(unnamed)";
        hl_buffer_format(out, "%s%s", hl_starts_with(name, "std::") ? "" : keyword_of(tag), name);
        return;
    }
    Dwarf_Die inner;
    if (depth < HL_DEEPEST_ENTRY && hl_entry_reference(type, DW_AT_type, &inner))
        add_name(out, info, &inner, depth + 1);
    else
        hl_buffer_add_text(out, "void");
    bool after_star = out->size > 0 && out->data[out->size - 1] == '*';
    hl_buffer_add_text(out, suffix + (after_star && suffix[0] == ' '));
}

void hl_type_name_add(struct hl_buffer *out, struct hl_debug_info *info, Dwarf_Die *type)
{
    add_name(out, info, type, 0);
}
