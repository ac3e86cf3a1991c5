#include "symbols/allocation/receiver.h"

#include <dwarf.h>

#include "symbols/allocation/step.h"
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
    struct hl_calling_convention convention;
    struct value registers[HL_STEP_REGISTERS + 1];
    struct hl_step_memory spill; /* where the result was last stored */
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

static bool find_convention(const struct hl_elf *binary, struct hl_calling_convention *convention)
{
    static const struct {
        unsigned machine;
        struct hl_calling_convention convention;
    } conventions[] = {
#ifdef HL_HAVE_ZYDIS
        {EM_X86_64, {0, 5, hl_step_x86_64, .preserved = 0xf0c8}},
#else
        {EM_X86_64, {0, 5, NULL}},
#endif
        {EM_AARCH64, {0, 0, hl_step_aarch64, .preserved = 0xbff80000}},
        {EM_PPC64, {3, 3, NULL}},
        {EM_RISCV, {10, 10, NULL}},
        {EM_S390, {2, 2, NULL}},
        {EM_ARM, {0, 0, NULL}},
    };
    for (size_t i = 0; i < HL_COUNT(conventions); i++) {
        if (conventions[i].machine == binary->header.e_machine) {
            *convention = conventions[i].convention;
            return true;
        }
    }
    return false;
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
static struct value address_of(struct trace *trace, const struct hl_step_memory *memory)
{
    bool is_fixed = memory->base == HL_NO_STEP_REGISTER && memory->displacement != 0;
    struct value value = is_fixed ? (struct value){.kind = ADDRESS} : value_of(trace, memory->base);
    if (value.kind == UNKNOWN)
        value = value_of(trace, memory->index);
    if (value.kind == RESULT && memory->index != HL_NO_STEP_REGISTER) {
        /* The exception is clang's loop over new elements, whose index starts past the header. */
        bool is_element = trace->header != 0 && value.offset == 0 && memory->displacement == 0;
        return (struct value){is_element ? RESULT : UNKNOWN, .offset = trace->header};
    }
    value.offset += memory->displacement;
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
static const struct hl_type *type_in(struct trace *trace, const struct hl_step_memory *memory)
{
    for (size_t i = 0; i < trace->locals.count; i++) {
        const struct hl_local *local = &trace->locals.items[i];
        uint64_t offset = memory->displacement - local->offset;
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

static bool is_spill(const struct trace *trace, const struct hl_step_memory *memory)
{
    return memory->base == trace->spill.base && memory->index == HL_NO_STEP_REGISTER &&
           memory->displacement == trace->spill.displacement;
}

/* The count comes first, in the last word of a header as large as the elements' alignment. */
static void notice_header(struct trace *trace, const struct hl_step_memory *memory)
{
    struct value address = address_of(trace, memory);
    uint64_t end = address.offset + COUNT_SIZE;
    if (address.kind == RESULT && trace->header == 0 && address.offset < LARGEST_HEADER &&
        (end & (end - 1)) == 0)
        trace->header = end;
}

static void store(struct trace *trace, const struct hl_code_step *step)
{
    struct value value = trace->registers[step->value];
    if (is_block(trace, value)) {
        receive(trace, value, type_in(trace, &step->memory), false);
        trace->spill = step->memory;
        trace->spilled_offset = value.offset;
    } else if (is_spill(trace, &step->memory)) {
        trace->spill = (struct hl_step_memory){.base = HL_NO_STEP_REGISTER};
    } else {
        notice_header(trace, &step->memory);
    }
}

static void apply(struct trace *trace, const struct hl_code_step *step)
{
    struct value value = {0};
    if (step->kind == HL_STEP_COPY) {
        value = address_of(trace, &step->memory);
    } else if (step->kind == HL_STEP_LOAD) {
        value = is_spill(trace, &step->memory)
                    ? (struct value){.kind = RESULT, .offset = trace->spilled_offset}
                    : pointer_of_type(trace, type_in(trace, &step->memory));
    } else if (step->kind == HL_STEP_STORE) {
        store(trace, step);
    }

    for (unsigned i = 0; i < HL_STEP_REGISTERS; i++) {
        if (!(step->changed >> i & 1))
            continue;
        trace->registers[i] = i == step->value ? value : (struct value){0};
        if (i == trace->spill.base)
            trace->spill = (struct hl_step_memory){.base = HL_NO_STEP_REGISTER};
    }
}

/* The `this` of a constructor that was not inlined. */
static void receive_as_this(struct trace *trace, uint64_t callee)
{
    struct hl_scopes scopes;
    Dwarf_Die child;
    struct value argument = trace->registers[trace->convention.first_argument];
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
        if (!local->in_memory && local->where < HL_STEP_REGISTERS &&
            is_block(trace, trace->registers[local->where]))
            receive(trace, trace->registers[local->where], local->type, local->is_this);
    }
}

static bool decode(const struct trace *trace, uint64_t address, struct hl_code_step *step)
{
    *step = (struct hl_code_step){
        .value = HL_NO_STEP_REGISTER,
        .memory = {.base = HL_NO_STEP_REGISTER, .index = HL_NO_STEP_REGISTER},
    };
    struct hl_cursor code = hl_elf_code_at(&trace->info->object->binary, address);
    return code.left > 0 && trace->convention.decode &&
           trace->convention.decode(code, address, step);
}

/*
 * Stops at a call, which may never return, and so leave the next instructions to another path. The
 * exception is one that fills a new array, such as memset.
 */
static void follow(struct trace *trace, uint64_t address, Dwarf_Die *function)
{
    struct hl_scopes scopes;
    struct hl_code_step step;
    for (int count = 0; count < MOST_STEPS; count++) {
        if (!hl_scopes_find(trace->info, address, &scopes) ||
            scopes.entries[0].addr != function->addr)
            return;
        hl_locals_at(trace->info, &scopes, address, &trace->locals);
        receive_in_locals(trace);
        if (!decode(trace, address, &step))
            return;
        if (step.kind == HL_STEP_CALL)
            receive_as_this(trace, step.target);
        struct value result = trace->registers[trace->convention.result];
        if (step.kind == HL_STEP_RETURN && is_block(trace, result))
            receive(trace, result, hl_layout_of_value(trace->info, function), false);
        bool fills_new_array = trace->header != 0 && trace->types->count == 0;
        if (step.kind == HL_STEP_RETURN || (step.kind == HL_STEP_CALL && !fills_new_array))
            return;
        if (step.kind == HL_STEP_CALL)
            step.changed = ~trace->convention.preserved;
        apply(trace, &step);
        /* A jump backwards closes a loop, and what follows the loop matters more. */
        bool taken = step.kind == HL_STEP_JUMP && !(step.conditional && step.target <= address);
        address = taken ? step.target : address + step.length;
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
    struct trace trace = {.info = info, .types = types, .spill.base = HL_NO_STEP_REGISTER};
    struct hl_scopes scopes;
    Dwarf_Die noted;
    if (!hl_scopes_find(info, return_address - 1, &scopes))
        return;
    if (find_noted_type(&scopes.entries[0], return_address, &noted, 0)) {
        hl_site_types_add(types, (struct hl_site_type){hl_layout_of_type(info, &noted)});
    } else if (find_convention(&info->object->binary, &trace.convention)) {
        trace.registers[trace.convention.result].kind = RESULT;
        follow(&trace, return_address, &scopes.entries[0]);
        hl_array_free(&trace.locals);
    }
}
