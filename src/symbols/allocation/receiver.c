#include "symbols/allocation/receiver.h"

#include <dwarf.h>

#include "symbols/code.h"
#include "symbols/dwarf/index.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/locals.h"
#include "symbols/fields.h"

enum { MOST_STEPS = 40, COUNT_SIZE = 8, LARGEST_HEADER = 128, DW_AT_LLVM_ALLOC_TYPE = 0x3e0e };

/* What a register is known to hold. */
struct value {
    enum { UNKNOWN, RESULT, ADDRESS, POINTER } kind;
    const struct hl_type *type; /* a pointer leads into one of these, or an array of them */
    uint64_t offset;            /* from there or from the result; or the address itself */
};

struct trace {
    struct hl_debug_info *info;
    struct hl_site_types *types;
    const struct hl_architecture *architecture;
    const struct hl_code *code; /* NULL without a decoder */
    struct value registers[HL_NO_REGISTER + 1];
    struct hl_memory_operand spill; /* where the result was last stored */
    uint64_t spilled_offset;
    uint64_t header; /* it ends with a word that was written, as the count of `new T[n]` does */
    struct hl_locals locals;
};

void hl_site_types_add(struct hl_site_types *types, struct hl_site_type found)
{
    if (!found.type || found.type->size == 0)
        return;
    for (size_t i = 0; i < types->count; i++) {
        if (types->items[i].type == found.type) {
            types->items[i].single &= found.single;
            return;
        }
    }
    if (types->count < HL_MOST_SITE_TYPES)
        types->items[types->count++] = found;
}

static bool is_block(const struct trace *trace, struct value value)
{
    return value.kind == RESULT && (value.offset == 0 || value.offset == trace->header);
}

static void receive(struct trace *trace, struct value block, const struct hl_type *pointer,
                    bool single)
{
    const struct hl_type *type = hl_layout_pointed_to(trace->info, pointer);
    if (!type)
        return;
    /* A pointer to a class with virtual functions often leads to a larger, derived one. */
    if (block.offset == 0)
        hl_site_types_add(trace->types, (struct hl_site_type){type, single || type->has_vtable});
    else if (type->kind == HL_TYPE_RECORD)
        hl_site_types_add(trace->types,
                          (struct hl_site_type){type, .header = (uint8_t)block.offset});
}

static struct value pointer_of_type(struct trace *trace, const struct hl_type *pointer)
{
    const struct hl_type *type = hl_layout_pointed_to(trace->info, pointer);
    return (struct value){.kind = type && type->size > 0 ? POINTER : UNKNOWN, .type = type};
}

static struct value value_of(struct trace *trace, unsigned number)
{
    struct value value = trace->registers[number];
    for (size_t i = 0; i < trace->locals.count && value.kind == UNKNOWN; i++) {
        const struct hl_local *local = &trace->locals.items[i];
        if (!local->in_memory && local->where == number)
            value = pointer_of_type(trace, local->type);
    }
    return value;
}

/* An index is taken to step over whole elements, and so makes no difference to the type. */
static struct value address_of(struct trace *trace, const struct hl_memory_operand *memory)
{
    if (memory->is_thread_local || memory->incalculable || memory->narrow)
        return (struct value){0};
    bool is_fixed = memory->base >= HL_GENERAL_REGISTERS && memory->displacement != 0;
    struct value value = is_fixed ? (struct value){.kind = ADDRESS} : value_of(trace, memory->base);
    if (value.kind == UNKNOWN)
        value = value_of(trace, memory->index);
    if (value.kind == RESULT && memory->index != HL_NO_REGISTER) {
        /* The exception is clang's loop over new elements, whose index starts past the header. */
        bool is_element = trace->header != 0 && value.offset == 0 && memory->displacement == 0;
        return (struct value){is_element ? RESULT : UNKNOWN, .offset = trace->header};
    }
    value.offset += (uint64_t)memory->displacement;
    return value;
}

static const struct hl_type *type_of_global(struct hl_debug_info *info, uint64_t address)
{
    const struct hl_symbol *symbol = hl_symbol_table_find(&info->object->own.placed, address);
    Dwarf_Die variable;
    if (!symbol || symbol->type != STT_OBJECT || !hl_index_variable(info, symbol, &variable))
        return NULL;
    const struct hl_type *type = hl_layout_of_value(info, &variable);
    return type ? hl_type_scalar_at(type, address - symbol->address) : NULL;
}

/* The declared type of a word of memory, or NULL. */
static const struct hl_type *type_in(struct trace *trace, const struct hl_memory_operand *memory)
{
    for (size_t i = 0; i < trace->locals.count; i++) {
        const struct hl_local *local = &trace->locals.items[i];
        uint64_t offset = (uint64_t)memory->displacement - local->offset;
        if (local->in_memory && local->where == memory->base && offset < local->type->size)
            return hl_type_scalar_at(local->type, offset);
    }
    struct value address = address_of(trace, memory);
    if (address.kind == ADDRESS)
        return type_of_global(trace->info, address.offset);
    if (address.kind == POINTER && address.offset < address.type->size)
        return hl_type_scalar_at(address.type, address.offset);
    return NULL;
}

static bool is_spill(const struct trace *trace, const struct hl_memory_operand *memory)
{
    return memory->base == trace->spill.base && memory->index == HL_NO_REGISTER &&
           memory->displacement == trace->spill.displacement;
}

/* The count comes first, in the last word of a header as large as the elements' alignment. */
static void notice_header(struct trace *trace, const struct hl_memory_operand *memory)
{
    struct value address = address_of(trace, memory);
    uint64_t end = address.offset + COUNT_SIZE;
    if (address.kind == RESULT && trace->header == 0 && address.offset < LARGEST_HEADER &&
        (end & (end - 1)) == 0)
        trace->header = end;
}

static void store(struct trace *trace, const struct hl_memory_operand *memory,
                  const struct hl_operand *source)
{
    struct value value =
        hl_is_whole_register(source) ? trace->registers[source->number] : (struct value){0};
    if (is_block(trace, value)) {
        receive(trace, value, type_in(trace, memory), false);
        trace->spill = *memory;
        trace->spilled_offset = value.offset;
    } else if (is_spill(trace, memory)) {
        trace->spill = (struct hl_memory_operand){.base = HL_NO_REGISTER};
    } else {
        notice_header(trace, memory);
    }
}

static struct value load(struct trace *trace, const struct hl_memory_operand *memory)
{
    return is_spill(trace, memory) ? (struct value){.kind = RESULT, .offset = trace->spilled_offset}
                                   : pointer_of_type(trace, type_in(trace, memory));
}

static void apply(struct trace *trace, const struct hl_instruction *instruction)
{
    const struct hl_operand *result = &instruction->result;
    struct hl_memory_operand memory = instruction->access.memory;
    struct hl_memory_operand sum;
    struct value value = {0};
    bool moves_word = instruction->operation == HL_CODE_MOVE && result->bits == 64;
    if (moves_word && result->kind == HL_OPERAND_MEMORY) {
        store(trace, &memory, &instruction->left);
        memory.displacement += (int64_t)sizeof(uint64_t);
        if (instruction->paired.kind != HL_OPERAND_OTHER)
            store(trace, &memory, &instruction->paired);
    } else if (moves_word && instruction->left.kind == HL_OPERAND_MEMORY) {
        value = load(trace, &memory);
    } else if (hl_instruction_sum(instruction, &sum)) {
        value = address_of(trace, &sum);
    }

    hl_register_set changed = hl_instruction_clobbers(trace->architecture, instruction);
    for (unsigned i = 0; i < HL_GENERAL_REGISTERS; i++) {
        if (!(changed & HL_REGISTER_BIT(i)))
            continue;
        bool is_result = result->kind == HL_OPERAND_REGISTER && result->number == i;
        trace->registers[i] = is_result ? value : (struct value){0};
        if (i == trace->spill.base)
            trace->spill = (struct hl_memory_operand){.base = HL_NO_REGISTER};
    }
}

/* The `this` of a constructor that was not inlined. */
static void receive_as_this(struct trace *trace, uint64_t callee)
{
    struct hl_scopes scopes;
    Dwarf_Die child;
    struct value argument = trace->registers[trace->architecture->arguments[0]];
    if (!is_block(trace, argument) || !hl_scopes_find(trace->info, callee, &scopes))
        return;
    HL_FOR_EACH_CHILD (child, &scopes.entries[0]) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        if (dwarf_hasattr_integrate(&child, DW_AT_artificial))
            receive(trace, argument, hl_layout_of_value(trace->info, &child), true);
        return;
    }
}

static void receive_in_locals(struct trace *trace)
{
    for (size_t i = 0; i < trace->locals.count; i++) {
        const struct hl_local *local = &trace->locals.items[i];
        if (!local->in_memory && local->where < HL_GENERAL_REGISTERS &&
            is_block(trace, trace->registers[local->where]))
            receive(trace, trace->registers[local->where], local->type, local->is_this);
    }
}

/* Takes the way of a result that is not null. What follows a loop matters more than the loop. */
static uint64_t next_address(const struct hl_instruction *instruction)
{
    const struct hl_outline *outline = &instruction->outline;
    bool taken = outline->flow == HL_FLOW_JUMP ||
                 (outline->flow == HL_FLOW_BRANCH && outline->condition == HL_IF_NOT_EQUAL &&
                  outline->target > instruction->address);
    return taken ? outline->target : hl_instruction_end(instruction);
}

/*
 * Stops at a call, which may never return, and so leave the next instructions to another path. The
 * exception is one that fills a new array, such as memset.
 */
static void follow(struct trace *trace, uint64_t address, Dwarf_Die *function)
{
    struct hl_scopes scopes;
    struct hl_instruction instruction;
    for (int count = 0; count < MOST_STEPS; count++) {
        if (!hl_scopes_find(trace->info, address, &scopes) ||
            scopes.entries[0].addr != function->addr)
            return;
        hl_locals_at(trace->info, &scopes, address, &trace->locals);
        receive_in_locals(trace);
        if (!trace->code || !hl_code_decode(trace->code, address, &instruction))
            return;
        enum hl_flow flow = instruction.outline.flow;
        if (flow == HL_FLOW_CALL)
            receive_as_this(trace, instruction.outline.target);
        struct value result = trace->registers[trace->architecture->result];
        if (flow == HL_FLOW_RETURN && is_block(trace, result))
            receive(trace, result, hl_layout_of_value(trace->info, function), false);
        bool fills_new_array = trace->header != 0 && trace->types->count == 0;
        if (flow >= HL_FLOW_RETURN || (flow == HL_FLOW_CALL && !fills_new_array))
            return;
        apply(trace, &instruction);
        address = next_address(&instruction);
    }
}

/* Newer versions of clang note the type at the call. */
static bool find_noted_type(Dwarf_Die *scope, uint64_t return_address, Dwarf_Die *type, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (hl_entry_reference(&child, DW_AT_LLVM_ALLOC_TYPE, type) &&
            dwarf_formaddr(dwarf_attr(&child, DW_AT_call_return_pc, &attribute), &address) == 0 &&
            address == return_address)
            return true;
        if (depth < HL_DEEPEST_ENTRY && dwarf_haspc(&child, return_address - 1) > 0 &&
            find_noted_type(&child, return_address, type, depth + 1))
            return true;
    }
    return false;
}

void hl_find_receivers(struct hl_debug_info *info, uint64_t return_address,
                       struct hl_site_types *types)
{
    struct trace trace = {
        .info = info,
        .types = types,
        .architecture = hl_architecture_of(info->object->binary.header.e_machine),
        .code = hl_object_code(info->object),
        .spill.base = HL_NO_REGISTER,
    };
    struct hl_scopes scopes;
    Dwarf_Die noted;
    if (!hl_scopes_find(info, return_address - 1, &scopes))
        return;
    if (find_noted_type(&scopes.entries[0], return_address, &noted, 0)) {
        hl_site_types_add(types, (struct hl_site_type){hl_layout_of_type(info, &noted)});
    } else if (trace.architecture) {
        trace.registers[trace.architecture->result].kind = RESULT;
        follow(&trace, return_address, &scopes.entries[0]);
        hl_array_free(&trace.locals);
    }
}
