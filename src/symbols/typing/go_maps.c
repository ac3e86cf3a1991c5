#include "symbols/typing/go_maps.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"

enum { GO_ELEMENT = 0x2902, GO_RUNTIME_TYPE = 0x2904 }; /* attributes of a map's type */

bool hl_is_go_map_call(const struct hl_typing_subject *subject, const struct hl_instruction *call)
{
    static const char *const names[] = {"runtime.mapaccess1", "runtime.mapaccess2",
                                        "runtime.mapassign", NULL};
    const struct hl_symbol *callee =
        subject->language == DW_LANG_Go
            ? hl_symbol_table_find(&subject->info->object->own.placed, call->outline.target)
            : NULL;
    return callee && hl_starts_with_any(callee->name, names);
}

static const struct hl_type *type_of_member(const struct hl_type *record, const char *name)
{
    for (size_t i = 0; record && i < record->member_count; i++) {
        if (strcmp(record->members[i].name, name) == 0)
            return record->members[i].type;
    }
    return NULL;
}

const struct hl_type *hl_go_map_values(struct hl_debug_info *info, const struct hl_type *table)
{
    const struct hl_type *bucket = hl_layout_pointed_to(info, type_of_member(table, "buckets"));
    const struct hl_type *values = type_of_member(bucket, "values");
    if (!values || values->kind != HL_TYPE_ARRAY)
        return NULL;
    const struct hl_type *value = values->element;
    /* Large values are kept apart. The bucket then has pointers that the map's name lacks. */
    const char *written = strstr(table->name, value->name);
    return value->kind == HL_TYPE_POINTER && !written ? hl_layout_pointed_to(info, value) : value;
}

/* Releases differ in whether it is an address, or an offset among the descriptors. */
static bool has_descriptor(struct hl_debug_info *info, Dwarf_Die *type, uint64_t descriptor)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr stated;
    const struct hl_symbol *all = hl_symbol_table_find(&info->object->own.placed, descriptor);
    return dwarf_formaddr(dwarf_attr(type, GO_RUNTIME_TYPE, &attribute), &stated) == 0 &&
           stated != 0 && (stated == descriptor || (all && stated == descriptor - all->address));
}

static bool find_element(struct hl_debug_info *info, Dwarf_Die *scope, uint64_t descriptor,
                         int depth, Dwarf_Die *element)
{
    Dwarf_Die child, type;
    HL_FOR_EACH_CHILD (child, scope) {
        if (hl_entry_reference(&child, DW_AT_type, &type)
                ? has_descriptor(info, &type, descriptor) &&
                      hl_entry_reference(&type, GO_ELEMENT, element)
                : depth < HL_DEEPEST_ENTRY &&
                      find_element(info, &child, descriptor, depth + 1, element))
            return true;
    }
    return false;
}

const struct hl_type *hl_go_declared_map_values(struct hl_typing_subject *subject,
                                                uint64_t descriptor)
{
    Dwarf_Die element;
    return find_element(subject->info, &subject->function, descriptor, 0, &element)
               ? hl_layout_of_type(subject->info, &element)
               : NULL;
}
