#include "symbols/variables.h"

#include "symbols/dwarf/index.h"
#include "symbols/dwarf/layout.h"

bool hl_object_variable(struct hl_object *object, const struct hl_symbol *symbol,
                        struct hl_variable *variable)
{
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info)
        return false;
    Dwarf_Die entry;
    *variable = (struct hl_variable){0};
    if (hl_index_variable(info, symbol, &entry)) {
        variable->name = hl_entry_qualified_name(info, &entry);
        variable->type = hl_layout_of_value(info, &entry);
    }
    hl_debug_info_unlock(info);
    return variable->name != NULL;
}

const struct hl_symbol *hl_object_thread_local(struct hl_object *object, uint64_t offset)
{
    hl_object_load(object);
    return hl_symbol_table_find(&object->own.thread_local, offset);
}
