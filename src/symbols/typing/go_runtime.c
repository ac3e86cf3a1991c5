#include "symbols/typing/go_runtime.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/scopes.h"

enum { GO_RUNTIME_TYPE = 0x2904 }; /* a DWARF attribute */
enum { MAP_VALUE_OFFSET = 56 };    /* in a map's descriptor, of the pointer to its values' */

/* In an executable with a fixed address they coincide, and the symbol table keeps either name. */
static uint64_t first_descriptor(const struct hl_symbol_table *symbols)
{
    for (size_t at = 0; at < symbols->count; at++) {
        const char *name = symbols->items[at].name;
        if (strcmp(name, "runtime.types") == 0 || strcmp(name, "type:*") == 0 ||
            strcmp(name, "type.*") == 0)
            return symbols->items[at].address;
    }
    return 0;
}

/* One unit has all types, so that of any parameter will do. */
static bool find_unit_of_types(struct hl_debug_info *info, uint64_t callee, Dwarf_Die *unit)
{
    Dwarf_Die function, parameter, type;
    return hl_scopes_function(info, callee, &function) && dwarf_child(&function, &parameter) == 0 &&
           hl_entry_reference(&parameter, DW_AT_type, &type) &&
           dwarf_diecu(&type, unit, NULL, NULL);
}

/* Releases differ in whether they state an address, or an offset from the first descriptor. */
static void index_types(struct hl_debug_info *info, uint64_t callee)
{
    Dwarf_Die unit, type;
    if (info->go_types.count > 0 || !find_unit_of_types(info, callee, &unit))
        return;
    uint64_t first = first_descriptor(&info->object->own.placed);
    HL_FOR_EACH_CHILD (type, &unit) {
        Dwarf_Attribute attribute;
        Dwarf_Addr stated;
        if (dwarf_formaddr(dwarf_attr(&type, GO_RUNTIME_TYPE, &attribute), &stated) != 0 ||
            stated == 0)
            continue;
        uint64_t address = stated < first ? first + stated : stated;
        Dwarf_Die *known = hl_map_insert(&info->go_types, &address, NULL);
        if (!known) {
            hl_debug_info_out_of_memory(info);
            return;
        }
        *known = type;
    }
}

/* 0 when the file does not hold it. */
static uint64_t word_at(const struct hl_typing_subject *subject, uint64_t address)
{
    uint8_t bytes[sizeof(uint64_t)];
    return subject->code->read(subject->code->source, address, bytes, sizeof(bytes)) ==
                   sizeof(bytes)
               ? hl_load_u64(bytes, subject->info->object->binary.swapped)
               : 0;
}

bool hl_go_runtime_result(struct hl_typing_subject *subject, const struct hl_instruction *call,
                          const struct hl_fact *descriptor, struct hl_fact *result)
{
    static const char *const lookups[] = {"runtime.mapaccess1", "runtime.mapaccess2",
                                          "runtime.mapassign", NULL};
    struct hl_debug_info *info = subject->info;
    const struct hl_symbol *callee =
        subject->language == DW_LANG_Go
            ? hl_symbol_table_find(&info->object->own.placed, call->outline.target)
            : NULL;
    bool is_lookup = callee && hl_starts_with_any(callee->name, lookups);
    bool is_slice = callee && strcmp(callee->name, "runtime.makeslice") == 0;
    if (!is_lookup && !is_slice && !(callee && strcmp(callee->name, "runtime.newobject") == 0))
        return false;

    *result = hl_fact_unknown(0, HL_UNTYPED_POINTER);
    if (descriptor->kind != HL_FACT_GLOBAL || descriptor->stride != 0)
        return true;
    index_types(info, callee->address);
    uint64_t address =
        is_lookup ? word_at(subject, descriptor->offset + MAP_VALUE_OFFSET) : descriptor->offset;
    Dwarf_Die *entry = hl_map_find(&info->go_types, &address);
    const struct hl_type *type = entry ? hl_layout_of_type(info, entry) : NULL;
    if (type)
        *result = (struct hl_fact){HL_FACT_POINTER, HL_TYPED_BY_FLOW, type, .is_alone = !is_slice};
    return true;
}
