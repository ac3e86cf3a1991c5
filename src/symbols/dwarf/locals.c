#include "symbols/dwarf/locals.h"

#include <dwarf.h>

#include "symbols/dwarf/layout.h"

static bool read_register(const Dwarf_Op *operation, struct hl_local *place)
{
    unsigned atom = operation->atom;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        *place = (struct hl_local){.where = atom - DW_OP_reg0};
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        *place = (struct hl_local){
            .in_memory = true, .where = atom - DW_OP_breg0, .offset = operation->number};
    else if (atom == DW_OP_bregx)
        *place = (struct hl_local){
            .in_memory = true, .where = (unsigned)operation->number, .offset = operation->number2};
    else
        return false;
    return true;
}

static const Dwarf_Op *sole_operation(Dwarf_Die *entry, unsigned name, uint64_t address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_attr(entry, name, &attribute) &&
                 dwarf_getlocation_addr(&attribute, address, &operations, &count, 1) == 1;
    return found && count == 1 ? operations : NULL;
}

/* gcc counts from the canonical frame address, which only the unwinding tables give. */
static bool find_frame_address(struct hl_debug_info *info, uint64_t address, struct hl_local *base)
{
    if (!info->unwinding)
        info->unwinding = dwarf_getcfi_elf(info->object->binary.handle);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(info->unwinding, address, &frame) != 0)
        return false;
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
                 read_register(operations, base);
    free(frame);
    return found;
}

static bool find_frame_base(struct hl_debug_info *info, Dwarf_Die *function, uint64_t address,
                            struct hl_local *base)
{
    const Dwarf_Op *operation = sole_operation(function, DW_AT_frame_base, address);
    if (operation && operation->atom == DW_OP_call_frame_cfa)
        return find_frame_address(info, address, base);
    return operation && read_register(operation, base);
}

static bool find_place(Dwarf_Die *variable, uint64_t address, const struct hl_local *frame_base,
                       struct hl_local *place)
{
    int tag = dwarf_tag(variable);
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
        return false;
    const Dwarf_Op *operation = sole_operation(variable, DW_AT_location, address);
    if (!operation || operation->atom != DW_OP_fbreg || !frame_base)
        return operation && read_register(operation, place);
    *place = (struct hl_local){.in_memory = true,
                               .where = frame_base->where,
                               .offset = frame_base->offset + operation->number};
    return true;
}

void hl_locals_at(struct hl_debug_info *info, struct hl_scopes *scopes, uint64_t address,
                  struct hl_locals *locals)
{
    struct hl_local base;
    bool has_base = find_frame_base(info, &scopes->entries[0], address, &base);
    locals->count = 0;
    for (size_t i = 0; i < scopes->count; i++) {
        Dwarf_Die variable;
        HL_FOR_EACH_CHILD (variable, &scopes->entries[i]) {
            struct hl_local local;
            if (!find_place(&variable, address, has_base ? &base : NULL, &local))
                continue;
            local.type = hl_layout_of_value(info, &variable);
            local.is_this = dwarf_hasattr_integrate(&variable, DW_AT_artificial);
            if (local.type && !hl_array_push(locals, local))
                hl_debug_info_out_of_memory(info);
        }
    }
}
