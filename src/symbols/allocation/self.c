#include "symbols/allocation/self.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/allocation/origin.h"
#include "symbols/dwarf/layout.h"

static bool points_to_mutable(Dwarf_Die *parameter)
{
    static const char *const mutable_in_rust[] = {"&mut ", "*mut ", NULL};
    Dwarf_Die type;
    if (!hl_entry_reference(parameter, DW_AT_type, &type) || dwarf_peel_type(&type, &type) != 0 ||
        dwarf_tag(&type) != DW_TAG_pointer_type)
        return false;
    if (dwarf_diename(&type))
        return hl_starts_with_any(dwarf_diename(&type), mutable_in_rust);
    return hl_entry_reference(&type, DW_AT_type, &type) && dwarf_tag(&type) != DW_TAG_const_type;
}

bool hl_find_mutable_self(Dwarf_Die *function, Dwarf_Die *self)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, function) {
        const char *name = hl_entry_text(&child, DW_AT_name);
        if (name && (strcmp(name, "this") == 0 || strcmp(name, "self") == 0)) {
            *self = child;
            return points_to_mutable(&child);
        }
    }
    return false;
}

unsigned hl_self_register(Dwarf_Die *function, Dwarf_Die *self, unsigned otherwise)
{
    Dwarf_Addr base, entry, end;
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool is_known = dwarf_ranges(function, 0, &base, &entry, &end) > 0 &&
                    dwarf_attr(self, DW_AT_location, &attribute) &&
                    dwarf_getlocation_addr(&attribute, entry, &operations, &count, 1) == 1 &&
                    count == 1 && operations->atom >= DW_OP_reg0 && operations->atom <= DW_OP_reg31;
    return is_known ? (unsigned)operations->atom - DW_OP_reg0 : otherwise;
}

static bool is_register_plus(const Dwarf_Op *operation)
{
    return operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31;
}

/* A global's address, or base + index * size for an element. */
static bool read_address(Dwarf_Attribute *attribute, const Dwarf_Op *operations, size_t count,
                         struct hl_memory_operand *address)
{
    *address = (struct hl_memory_operand){(int64_t)operations->number, .base = HL_NO_REGISTER,
                                          .index = HL_NO_REGISTER};
    Dwarf_Attribute indexed;
    Dwarf_Addr fixed;
    if (count < 2 || operations[count - 1].atom != DW_OP_stack_value)
        return false;
    if (count == 2 && operations->atom == DW_OP_addrx &&
        dwarf_getlocation_attr(attribute, operations, &indexed) == 0 &&
        dwarf_formaddr(&indexed, &fixed) == 0) {
        address->displacement = (int64_t)fixed;
        return true;
    }
    if (count == 6 && is_register_plus(&operations[0]) && is_register_plus(&operations[1]) &&
        (operations[3].atom == DW_OP_mul || operations[3].atom == DW_OP_shl) &&
        operations[4].atom == DW_OP_plus) {
        address->base = (uint8_t)(operations[0].atom - DW_OP_breg0);
        address->index = (uint8_t)(operations[1].atom - DW_OP_breg0);
        return true;
    }
    return count == 2 && operations->atom == DW_OP_addr;
}

/* The forms that only a pointer's location has. An implicit one is to an object in registers. */
static void read_pointer_forms(struct hl_body *body, Dwarf_Die *self, struct hl_steps steps,
                               struct hl_paths *paths)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base, start, end;
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t next = 0; paths->count == 0 && dwarf_attr(self, DW_AT_location, &attribute) &&
                             (next = dwarf_getlocations(&attribute, next, &base, &start, &end,
                                                        &operations, &count)) > 0;) {
        const struct hl_instruction *at =
            hl_flow_graph_find(&body->graph, start ? start : body->entry);
        struct hl_path path = {HL_ROOT_LOCAL, .steps = steps};
        struct hl_memory_operand address;
        if (count == 1 && (operations->atom == DW_OP_implicit_pointer ||
                           operations->atom == DW_OP_GNU_implicit_pointer)) {
            path.steps.offsets[0] += operations->number2;
            if (dwarf_getlocation_die(&attribute, operations, &path.variable) == 0 &&
                !hl_array_push(paths, path))
                hl_debug_info_out_of_memory(body->info);
        } else if (at && count > 0 && read_address(&attribute, operations, count, &address)) {
            hl_origins_of_operand(body, at, &address, steps, paths);
        }
    }
}

/* It never changes, so any instruction at which it has a place will do. The call is best. */
void hl_origins_of_self(struct hl_body *body, const struct hl_instruction *call, Dwarf_Die *self,
                        uint64_t offset, struct hl_paths *paths)
{
    struct hl_steps steps = {{offset}, 1};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < body->locals.count && paths->count == 0; i++) {
            const struct hl_location *local = &body->locals.items[i];
            if (local->variable.addr != self->addr ||
                hl_location_covers(local, call->address) != (pass == 0))
                continue;
            const struct hl_instruction *at =
                pass == 0 ? call : hl_flow_graph_find(&body->graph, local->start);
            if (at)
                hl_origins_of_local(body, at, local, steps, paths);
        }
    }
    read_pointer_forms(body, self, steps, paths);
}

bool hl_find_constructed_variable(struct hl_debug_info *info, struct hl_scopes *scopes,
                                  Dwarf_Die *constructor, Dwarf_Die *self, Dwarf_Die *variable)
{
    const struct hl_type *class = hl_layout_pointed_to(info, hl_layout_of_value(info, self));
    uint64_t call_line, line;
    size_t at = 1;
    while (at < scopes->count && scopes->entries[at].addr != constructor->addr)
        at++;
    if (!class || at >= scopes->count || !hl_entry_number(constructor, DW_AT_call_line, &call_line))
        return false;
    size_t matches = 0;
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, &scopes->entries[at - 1]) {
        if (dwarf_tag(&child) == DW_TAG_variable &&
            hl_entry_number(&child, DW_AT_decl_line, &line) && line == call_line &&
            hl_layout_of_value(info, &child) == class && matches++ == 0)
            *variable = child;
    }
    return matches == 1;
}
