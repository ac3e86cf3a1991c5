#include "symbols/typing/locations.h"

#include <dwarf.h>

enum { SHORTEST_COMPUTATION = 3, LONGEST_COMPUTATION = 40 };

struct reader {
    struct hl_locations *locations;
    bool with_computed;
    bool has_frame_base;
    struct hl_location frame_base;
};

static bool set_base(struct hl_location *location, uint64_t number, uint64_t offset)
{
    location->base = (uint8_t)number;
    location->offset = offset;
    return number < HL_GENERAL_REGISTERS;
}

static bool read_register(const Dwarf_Op *operation, struct hl_location *location)
{
    if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
        return set_base(location, operation->atom - DW_OP_reg0, 0);
    return operation->atom == DW_OP_regx && set_base(location, operation->number, 0);
}

static bool read_entry_value(Dwarf_Attribute *attribute, const Dwarf_Op *operation,
                             struct hl_location *location)
{
    Dwarf_Attribute inner;
    Dwarf_Op *operations;
    size_t count;
    location->kind = HL_LOCATION_ENTRY_VALUE;
    return dwarf_getlocation_attr(attribute, operation, &inner) == 0 &&
           dwarf_getlocation(&inner, &operations, &count) == 0 && count == 1 &&
           read_register(operations, location);
}

bool hl_location_entry_register(const struct hl_location *computed, const Dwarf_Op *operation,
                                unsigned *number)
{
    struct hl_location entry = {.variable = computed->variable};
    Dwarf_Attribute attribute;
    bool is_found =
        (operation->atom == DW_OP_entry_value || operation->atom == DW_OP_GNU_entry_value) &&
        dwarf_attr(&entry.variable, DW_AT_location, &attribute) &&
        read_entry_value(&attribute, operation, &entry);
    *number = entry.base;
    return is_found;
}

static bool read_address(const struct reader *reader, Dwarf_Attribute *attribute,
                         const Dwarf_Op *operation, struct hl_location *location)
{
    location->kind = HL_LOCATION_MEMORY;
    switch (operation->atom) {
    case DW_OP_bregx:
        return set_base(location, operation->number, operation->number2);
    case DW_OP_fbreg:
        location->base = reader->frame_base.base;
        location->offset = reader->frame_base.offset + operation->number;
        location->is_in_frame = true;
        return reader->has_frame_base;
    case DW_OP_call_frame_cfa:
        location->base = HL_FRAME_ADDRESS;
        return true;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return read_entry_value(attribute, operation, location);
    default:
        return operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31 &&
               set_base(location, operation->atom - DW_OP_breg0, operation->number);
    }
}

static bool read_piece(const struct reader *reader, Dwarf_Attribute *attribute,
                       const Dwarf_Op *operations, size_t count, struct hl_location *location)
{
    location->kind = HL_LOCATION_VALUE;
    if (count == 1 && read_register(operations, location))
        return true;
    if (count == 0 || !read_address(reader, attribute, operations, location))
        return false;
    size_t next = 1;
    for (; next < count && operations[next].atom == DW_OP_plus_uconst; next++)
        location->offset += operations[next].number;
    /* LLVM gives the base of a frame with stack probes in this way. */
    if (next + 1 < count && operations[next].atom == DW_OP_consts &&
        operations[next + 1].atom == DW_OP_plus) {
        location->offset += operations[next].number;
        next += 2;
    }

    bool in_memory = location->kind == HL_LOCATION_MEMORY;
    if (next == count)
        return in_memory;
    if (operations[count - 1].atom != DW_OP_stack_value)
        return false;
    location->is_home = false;
    if (next + 2 == count)
        return in_memory && operations[next].atom == DW_OP_deref;
    if (in_memory)
        location->kind = HL_LOCATION_VALUE;
    return next + 1 == count;
}

static bool read_computed(const struct reader *reader, const Dwarf_Op *operations, size_t count,
                          struct hl_location *location)
{
    location->kind = HL_LOCATION_COMPUTED;
    location->operations = operations;
    location->operation_count = count;
    return reader->with_computed && count >= SHORTEST_COMPUTATION && count <= LONGEST_COMPUTATION;
}

static bool add_expression(struct reader *reader, Dwarf_Attribute *attribute,
                           const Dwarf_Op *operations, size_t count, struct hl_location whole)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && operations[end].atom != DW_OP_piece; end++) {
            if (operations[end].atom == DW_OP_bit_piece)
                return true;
        }
        struct hl_location piece = whole;
        piece.piece_size = end < count ? operations[end].number : 0;
        if ((read_piece(reader, attribute, operations + first, end - first, &piece) ||
             read_computed(reader, operations + first, end - first, &piece)) &&
            !hl_array_push(reader->locations, piece))
            return false;
        whole.piece_offset += piece.piece_size;
    }
    return true;
}

static bool add_variable(struct reader *reader, Dwarf_Die *scope, struct hl_location location)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Addr base;
    if (!dwarf_attr(&location.variable, DW_AT_location, &attribute))
        return true;
    location.is_home = dwarf_getlocation(&attribute, &operations, &count) == 0;
    for (ptrdiff_t next = 0;;) {
        next = location.is_home ? dwarf_ranges(scope, next, &base, &location.start, &location.end)
                                : dwarf_getlocations(&attribute, next, &base, &location.start,
                                                     &location.end, &operations, &count);
        if (next <= 0)
            return true;
        if (!add_expression(reader, &attribute, operations, count, location))
            return false;
    }
}

static bool has_number(Dwarf_Die *entry, unsigned attribute, uint64_t number)
{
    uint64_t own;
    return hl_entry_number(entry, attribute, &own) && own == number;
}

static Dwarf_Die origin_of(Dwarf_Die entry)
{
    Dwarf_Attribute attribute;
    for (int depth = 0;
         depth < HL_DEEPEST_ENTRY && dwarf_attr(&entry, DW_AT_abstract_origin, &attribute); depth++)
        dwarf_formref_die(&attribute, &entry);
    return entry;
}

/*
 * gcc splits a function in two, and merges the second parts of a template's instances where their
 * code is the same. The part that is left has the types of just one of them.
 */
static bool is_part_of_another_instance(Dwarf_Die *inlined, Dwarf_Die *function)
{
    uint64_t line, column;
    if (!hl_entry_number(inlined, DW_AT_call_line, &line) ||
        !has_number(function, DW_AT_decl_line, line) ||
        !has_number(inlined, DW_AT_decl_line, line) ||
        !hl_entry_number(function, DW_AT_decl_column, &column) ||
        !has_number(inlined, DW_AT_decl_column, column))
        return false;
    Dwarf_Die own = origin_of(*inlined), outer = origin_of(*function);
    return hl_entry_key(&own) != hl_entry_key(&outer);
}

/* `extent` is the nearest scope that has addresses, and `function` the nearest with a name. */
static bool add_scope(struct reader *reader, Dwarf_Die *scope, Dwarf_Die *extent,
                      Dwarf_Die *function, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        bool done = true;
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            done = add_variable(reader, extent,
                                (struct hl_location){.variable = child, .function = *function});
        } else if (tag == DW_TAG_inlined_subroutine &&
                   is_part_of_another_instance(&child, function)) {
            continue;
        } else if (depth < HL_DEEPEST_ENTRY &&
                   (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                    tag == DW_TAG_GNU_formal_parameter_pack)) {
            bool has_code =
                dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
            done = add_scope(reader, &child, has_code ? &child : extent,
                             tag == DW_TAG_inlined_subroutine ? &child : function, depth + 1);
        }
        if (!done)
            return false;
    }
    return true;
}

bool hl_locations_read(struct hl_locations *locations, Dwarf_Die *function, bool with_computed)
{
    struct reader reader = {locations, with_computed};
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    reader.has_frame_base = dwarf_attr(function, DW_AT_frame_base, &attribute) &&
                            dwarf_getlocation(&attribute, &operations, &count) == 0 &&
                            read_piece(&reader, &attribute, operations, count, &reader.frame_base);
    return add_scope(&reader, function, function, function, 0);
}
