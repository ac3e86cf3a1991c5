#include "symbols/typing/go_maps.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"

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
