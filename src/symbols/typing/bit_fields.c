#include "symbols/typing/bit_fields.h"

#include "symbols/typing/loaded_bits.h"

static bool covers_bit_field(const struct hl_access_type *access)
{
    return access->type && access->width.size > 0 && access->width.size <= sizeof(uint64_t) &&
           hl_type_has_bit_field(access->type, hl_bits_at(access->offset, access->width));
}

/* Adds the bits of a mask whose lowest one is `origin` bits from the start of the access. */
static void include(struct hl_access_width *width, uint64_t mask, int origin)
{
    if (mask == 0)
        return;
    int first = origin + __builtin_ctzll(mask), end = origin + 64 - __builtin_clzll(mask);
    if (width->bit_count > 0) {
        end = HL_MAX(end, width->first_bit + width->bit_count);
        first = HL_MIN(first, width->first_bit);
    }
    width->first_bit = (int8_t)first;
    width->bit_count = (uint8_t)(end - first);
}

/* `kept` has, for each store, the bits that it only writes back. */
static void narrow(const struct hl_values *values, uint32_t index, const uint64_t *kept,
                   struct hl_access_width *width)
{
    const struct hl_instruction *instructions = values->subject->graph.instructions;
    if (!(instructions[index].access.op & HL_OP_LOAD)) {
        include(width, hl_bits_of_bytes(width->size) & ~kept[index], 0);
        return;
    }
    struct hl_loaded_bits loaded = hl_follow_loaded_bits(values, index);
    include(width, loaded.used, 0);
    for (const struct hl_write_back *back = loaded.stores;
         back < loaded.stores + loaded.store_count; back++)
        include(width, hl_bits_of_bytes(instructions[back->store].access.size) & ~kept[back->store],
                back->origin);
}

static uint32_t index_of(const struct hl_flow_graph *graph, const struct hl_access_type *access)
{
    return (uint32_t)(hl_flow_graph_find(graph, access->address) - graph->instructions);
}

bool hl_narrow_to_bit_fields(const struct hl_values *values, struct hl_inference *inference)
{
    const struct hl_flow_graph *graph = &values->subject->graph;
    struct hl_access_type *accesses = inference->accesses.items;
    uint64_t *kept =
        hl_arena_alloc(&values->subject->arena, graph->instruction_count, sizeof(*kept));
    for (size_t at = 0; kept && at < inference->accesses.count; at++) {
        if (!(accesses[at].op & HL_OP_LOAD) || !covers_bit_field(&accesses[at]))
            continue;
        struct hl_loaded_bits loaded =
            hl_follow_loaded_bits(values, index_of(graph, &accesses[at]));
        for (size_t i = 0; i < loaded.store_count; i++)
            kept[loaded.stores[i].store] |= loaded.stores[i].kept;
    }
    for (size_t at = 0; kept && at < inference->accesses.count; at++) {
        if (covers_bit_field(&accesses[at]))
            narrow(values, index_of(graph, &accesses[at]), kept, &accesses[at].width);
    }
    return kept != NULL;
}
