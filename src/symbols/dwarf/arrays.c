#include "symbols/dwarf/arrays.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/dwarf/type_name.h"

/* The units that dwz makes state no language. There, gfortran's name for the index tells. */
static uint64_t usual_lower_bound(Dwarf_Die *range)
{
    Dwarf_Sword bound;
    if (dwarf_default_lower_bound(hl_entry_language(range), &bound) == 0)
        return (uint64_t)bound;
    Dwarf_Die index;
    const char *name = hl_entry_reference(range, DW_AT_type, &index) ? dwarf_diename(&index) : NULL;
    return name && hl_starts_with(name, "integer(kind=") ? 1 : 0;
}

static uint64_t length_of(Dwarf_Die *range)
{
    uint64_t count, upper;
    if (hl_entry_number(range, DW_AT_count, &count))
        return count;
    uint64_t lower = usual_lower_bound(range);
    bool has_lower = !dwarf_hasattr(range, DW_AT_lower_bound) ||
                     hl_entry_number(range, DW_AT_lower_bound, &lower);
    return has_lower && hl_entry_number(range, DW_AT_upper_bound, &upper) ? upper - lower + 1 : 0;
}

bool hl_array_dimensions(Dwarf_Die *array, struct hl_dimensions *dimensions)
{
    uint64_t *lengths = dimensions->lengths, order = DW_ORD_row_major;
    hl_entry_number(array, DW_AT_ordering, &order);
    dimensions->count = 0;
    Dwarf_Die range;
    HL_FOR_EACH_CHILD (range, array) {
        if (dimensions->count == HL_MOST_DIMENSIONS)
            return false;
        size_t at = order == DW_ORD_col_major ? 0 : dimensions->count;
        memmove(lengths + at + 1, lengths + at, (dimensions->count++ - at) * sizeof(*lengths));
        lengths[at] = length_of(&range);
    }
    return true;
}

/* Empty for a constant. */
static size_t operations_of(Dwarf_Die *entry, unsigned name, Dwarf_Op **operations)
{
    Dwarf_Attribute attribute;
    size_t count;
    return dwarf_attr(entry, name, &attribute) &&
                   dwarf_getlocation(&attribute, operations, &count) == 0
               ? count
               : 0;
}

/* DWARF does not state it, so it is taken to end with the last word that a bound is read from. */
uint64_t hl_array_descriptor_size(Dwarf_Die *array, uint8_t address_size)
{
    static const unsigned bounds[] = {DW_AT_upper_bound, DW_AT_count, DW_AT_byte_stride};
    Dwarf_Op *operations;
    if (operations_of(array, DW_AT_data_location, &operations) != 2 ||
        operations[0].atom != DW_OP_push_object_address || operations[1].atom != DW_OP_deref)
        return 0;
    uint64_t last_word = 0;
    Dwarf_Die range;
    HL_FOR_EACH_CHILD (range, array) {
        for (size_t bound = 0; bound < HL_COUNT(bounds); bound++) {
            for (size_t at = operations_of(&range, bounds[bound], &operations); at-- > 0;) {
                if (operations[at].atom == DW_OP_plus_uconst)
                    last_word = HL_MAX(last_word, operations[at].number);
            }
        }
    }
    return last_word + address_size;
}
