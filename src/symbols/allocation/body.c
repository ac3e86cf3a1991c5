#include "symbols/allocation/body.h"

#include <dwarf.h>

#include "code/constants.h"
#include "symbols/code.h"
#include "symbols/typing/callees.h"

enum { MOST_PARTS = 64, ASSUMED_SIZE = 4096 };

const char *hl_body_callee(const struct hl_body *body, const struct hl_instruction *call)
{
    const struct hl_symbol *symbol =
        call->outline.target ? hl_object_symbol(body->info->object, call->outline.target) : NULL;
    return symbol ? symbol->name : "";
}

static void read_graph(struct hl_body *body)
{
    struct hl_callees callees;
    struct hl_code_range parts[MOST_PARTS] = {0};
    struct hl_graph_request request = {hl_object_code(body->info->object), parts,
                                       .never_returns = hl_callee_never_returns,
                                       .context = &callees};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; request.part_count < MOST_PARTS &&
                             (next = dwarf_ranges(&body->function, next, &base, &start, &end)) > 0;)
        parts[request.part_count++] = (struct hl_code_range){start, end - start};
    body->entry = parts[0].start;

    struct hl_error error;
    if (!hl_callees_read(&callees, body->info, &body->function) || !request.code ||
        !hl_flow_graph_build(&body->graph, &request, &body->arena, &error) ||
        !hl_fold_constants(&body->graph, &request))
        body->graph = (struct hl_flow_graph){0};
    hl_callees_free(&callees);
}

/* A type that only another unit defines has no size here. */
static uint64_t size_of(Dwarf_Die *variable)
{
    Dwarf_Die type;
    uint64_t size;
    bool is_known =
        hl_entry_reference(variable, DW_AT_type, &type) && dwarf_aggregate_size(&type, &size) == 0;
    return is_known ? size : ASSUMED_SIZE;
}

void hl_body_read(struct hl_body *body, struct hl_debug_info *info, Dwarf_Die *function)
{
    *body = (struct hl_body){
        .info = info,
        .function = *function,
        .architecture = hl_architecture_of(info->object->binary.header.e_machine),
    };
    read_graph(body);
    if (!hl_locations_read(&body->locals, function, false))
        hl_debug_info_out_of_memory(info);
    for (size_t i = 0; i < body->locals.count; i++) {
        struct hl_location *local = &body->locals.items[i];
        if (local->kind == HL_LOCATION_MEMORY && local->piece_size == 0)
            local->piece_size = size_of(&local->variable);
    }
}

void hl_body_free(struct hl_body *body)
{
    hl_array_free(&body->locals);
    hl_arena_free(&body->arena);
}

const struct hl_instruction *hl_body_call_before(const struct hl_body *body,
                                                 uint64_t return_address)
{
    const struct hl_instruction *all = body->graph.instructions;
    size_t count =
        hl_partition_point(i, body->graph.instruction_count, all[i].address < return_address);
    const struct hl_instruction *call = count > 0 ? &all[count - 1] : NULL;
    return call && call->outline.flow == HL_FLOW_CALL && hl_instruction_end(call) == return_address
               ? call
               : NULL;
}

struct hl_register_offset hl_frame_address_at(struct hl_body *body, uint64_t address)
{
    struct hl_debug_info *info = body->info;
    struct hl_register_offset found = {HL_NO_REGISTER};
    if (!info->unwinding)
        info->unwinding = dwarf_getcfi_elf(info->object->binary.handle);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(info->unwinding, address, &frame) != 0)
        return found;
    Dwarf_Op *rule;
    size_t count;
    if (dwarf_frame_cfa(frame, &rule, &count) == 0 && count == 1 && rule->atom == DW_OP_bregx &&
        rule->number < HL_GENERAL_REGISTERS)
        found = (struct hl_register_offset){(unsigned)rule->number, rule->number2};
    free(frame);
    return found;
}
