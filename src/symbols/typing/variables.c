#include "symbols/typing/variables.h"

#include "code/architectures.h"
#include "symbols/dwarf/index.h"
#include "symbols/dwarf/layout.h"
#include "symbols/typing/claims.h"

static struct hl_fact pointer_into(const struct hl_type *type, uint64_t offset, uint64_t stride,
                                   enum hl_typing_outcome evidence)
{
    return (struct hl_fact){HL_FACT_POINTER,  evidence,         type,
                            .offset = offset, .stride = stride, .is_alone = true};
}

static struct hl_fact in_symbol(struct hl_debug_info *info, const struct hl_symbol_table *table,
                                struct hl_fact address)
{
    const struct hl_symbol *symbol = hl_symbol_table_find(table, address.offset);
    Dwarf_Die variable;
    const struct hl_type *type =
        symbol && symbol->type != STT_FUNC && hl_index_variable(info, symbol, &variable)
            ? hl_layout_of_value(info, &variable)
            : NULL;
    return type ? pointer_into(type, address.offset - symbol->address, address.stride,
                               HL_TYPED_AS_GLOBAL)
                : hl_fact_unknown(0, HL_UNTYPED_CONSTANT);
}

struct hl_fact hl_global_at(struct hl_debug_info *info, struct hl_fact address)
{
    return in_symbol(info, &info->object->own.placed, address);
}

uint64_t hl_thread_pointer_offset(const struct hl_debug_info *info)
{
    const struct hl_elf_segment *block = &info->object->segments.thread_local;
    uint64_t alignment = HL_MAX(block->alignment, 1);
    const struct hl_architecture *architecture =
        hl_architecture_of(info->object->binary.header.e_machine);
    if (architecture && architecture->thread_header_size > 0)
        return -HL_MAX(alignment, architecture->thread_header_size);
    return (block->memory_size + alignment - 1) / alignment * alignment;
}

struct hl_fact hl_thread_local_at(struct hl_debug_info *info, struct hl_fact distance)
{
    distance.offset += hl_thread_pointer_offset(info);
    return distance.offset < info->object->segments.thread_local.memory_size
               ? in_symbol(info, &info->object->own.thread_local, distance)
               : hl_fact_unknown(0, HL_UNTYPED_POINTER);
}

const struct hl_got_entry *hl_got_entry_at(struct hl_debug_info *info, uint64_t address)
{
    const struct hl_got_entries *entries = &info->got_entries;
    if (!info->has_got_entries &&
        !hl_got_entries_read(&info->got_entries, &info->object->binary, &info->object->got))
        hl_debug_info_out_of_memory(info);
    info->has_got_entries = true;
    size_t found = hl_partition_point(at, entries->count, entries->items[at].address < address);
    return found < entries->count && entries->items[found].address == address
               ? &entries->items[found]
               : NULL;
}

struct hl_fact hl_got_word(struct hl_debug_info *info, uint64_t address)
{
    const struct hl_got_entry *entry = hl_got_entry_at(info, address);
    if (!entry || entry->kind == HL_GOT_THREAD_INDEX)
        return hl_fact_unknown(0, HL_UNTYPED_POINTER);
    return entry->kind == HL_GOT_THREAD_DISTANCE
               ? hl_fact_constant(entry->target - hl_thread_pointer_offset(info))
               : (struct hl_fact){HL_FACT_GLOBAL, .offset = entry->target};
}

/* A location that counts from the stack pointer says something else while that is on the move. */
static bool holds_at(const struct hl_values *values, const struct hl_binding *binding,
                     uint32_t instruction)
{
    const struct hl_location *location = binding->location;
    return instruction >= binding->first && instruction <= binding->last &&
           (location->base != values->subject->code->architecture->stack_pointer ||
            hl_same_term(
                hl_term_plus(values->operands[instruction].stack_pointer, location->offset),
                binding->term));
}

static const struct hl_type *type_at_binding(struct hl_debug_info *info,
                                             const struct hl_binding *binding)
{
    if (binding->is_address)
        return hl_layout_of_value(info, &binding->location->variable);
    return hl_fact_of_type(info, hl_binding_pointer(info, binding), HL_TYPED_AS_LOCAL).type;
}

/* Another variable may be said to lie in a member of this one, for as long as they are equal. */
static uint64_t priority(const struct hl_binding *binding, uint64_t size)
{
    return (uint64_t)binding->is_address << 63 | (uint64_t)binding->location->is_home << 62 | size;
}

struct hl_fact hl_local_at(const struct hl_bindings *bindings, const struct hl_values *values,
                           struct hl_fact address, uint32_t instruction,
                           struct hl_location **variable)
{
    struct hl_fact found = hl_fact_unknown(0, HL_UNTYPED_TEMPORARY);
    uint64_t best = 0;
    *variable = NULL;
    for (size_t i = 0; i < bindings->in_frame.count; i++) {
        const struct hl_binding *binding = &bindings->in_frame.items[i];
        uint64_t offset = address.offset - binding->term.offset;
        if (binding->term.value != address.root || (int64_t)offset < 0 ||
            !holds_at(values, binding, instruction))
            continue;
        const struct hl_type *type = type_at_binding(values->subject->info, binding);
        bool is_piece = binding->is_address && binding->location->piece_size != 0;
        uint64_t size = !type ? 0 : is_piece ? binding->location->piece_size : type->size;
        if (offset >= size || priority(binding, size) <= best)
            continue;
        best = priority(binding, size);
        found = pointer_into(type, offset + (is_piece ? binding->location->piece_offset : 0),
                             address.stride, HL_TYPED_AS_LOCAL);
        *variable = binding->is_address ? binding->location : NULL;
    }
    return found;
}
