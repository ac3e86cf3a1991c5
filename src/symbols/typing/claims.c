#include "symbols/typing/claims.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"

enum { WORD = 8, SMALLEST_VECTOR = 16 };

/* A class without fields, such as an allocator, may share its address with anything. */
static bool is_empty(const struct hl_type *type)
{
    return type->kind == HL_TYPE_RECORD && type->member_count == 0 && type->size <= 1;
}

/* __m128i says how memory is read, not what it holds. */
static bool is_vector(const struct hl_type *type)
{
    if (type->size < SMALLEST_VECTOR || type->alignment < SMALLEST_VECTOR)
        return false;
    if (type->kind == HL_TYPE_ARRAY)
        return type->alignment > type->element->alignment;
    return strstr(type->name, "__m128") || strstr(type->name, "__m256") ||
           strstr(type->name, "__m512");
}

struct hl_fact hl_fact_of_type(struct hl_debug_info *info, const struct hl_type *type,
                               enum hl_typing_outcome evidence)
{
    const struct hl_type *target = hl_layout_pointed_to(info, type);
    if (!target || is_empty(target) || is_vector(target))
        return hl_fact_unknown(0, HL_UNTYPED_POINTER);
    return (struct hl_fact){HL_FACT_POINTER, evidence, target,
                            .is_alone = hl_ends_with(type->name, "&")};
}

const struct hl_type *hl_binding_pointer(struct hl_debug_info *info,
                                         const struct hl_binding *binding)
{
    struct hl_location *location = binding->location;
    const struct hl_type *type = hl_layout_of_value(info, &location->variable);
    struct hl_part part;
    if (!type || (location->piece_size ? location->piece_size : type->size) < WORD ||
        !hl_part_find(type, location->piece_offset, 0, WORD, &part))
        return NULL;
    return part.pointer;
}

bool hl_claims_add(struct hl_claims *claims, struct hl_term term, uint32_t instruction,
                   struct hl_fact pointer)
{
    const struct hl_block_order *order = &claims->values->subject->order;
    term = hl_term_resolve(claims->values, term);
    enum hl_value_kind kind = hl_term_kind(claims->values, term);
    if (pointer.kind != HL_FACT_POINTER || term.value <= HL_UNKNOWN_VALUE ||
        kind == HL_VALUE_ZERO || kind == HL_VALUE_STACK)
        return true;
    pointer.offset -= term.offset;
    uint64_t position =
        (uint64_t)order->dominated[order->block_of[instruction]].start << 32 | instruction;
    return hl_array_push(&claims->list,
                         (struct hl_claim){term.value, instruction, position, pointer});
}

static struct hl_fact fact_of_binding(struct hl_debug_info *info, const struct hl_binding *binding)
{
    struct hl_location *location = binding->location;
    if (!binding->is_address) {
        struct hl_fact pointer =
            hl_fact_of_type(info, hl_binding_pointer(info, binding), HL_TYPED_BY_VARIABLE);
        /* With an offset, the register holds the address of something that this is a part of. */
        bool is_part = location->kind == HL_LOCATION_COMPUTED ||
                       (location->kind != HL_LOCATION_MEMORY && location->offset != 0);
        if (pointer.type)
            pointer.is_alone |=
                pointer.type->kind == HL_TYPE_RECORD
                    ? pointer.type->is_value ||
                          dwarf_hasattr_integrate(&location->variable, DW_AT_artificial)
                    : is_part;
        return pointer;
    }
    const struct hl_type *type =
        location->piece_size == 0 ? hl_layout_of_value(info, &location->variable) : NULL;
    return (struct hl_fact){type ? HL_FACT_POINTER : HL_FACT_NUMBER, HL_TYPED_BY_VARIABLE, type,
                            .is_alone = true};
}

bool hl_claims_add_variables(struct hl_claims *claims, const struct hl_bindings *bindings)
{
    for (size_t i = 0; i < bindings->of_values.count; i++) {
        const struct hl_binding *binding = &bindings->of_values.items[i];
        if (claims->needed[hl_term_resolve(claims->values, binding->term).value] &&
            !hl_claims_add(claims, binding->term, binding->first,
                           fact_of_binding(claims->values->subject->info, binding)))
            return false;
    }
    return true;
}

/* By names, not addresses, so that the result is the same in every run. */
static int compare_claims(const void *left_pointer, const void *right_pointer)
{
    const struct hl_claim *left = left_pointer, *right = right_pointer;
    const struct hl_type *one = left->pointer.type, *other = right->pointer.type;
    if (left->value != right->value)
        return HL_COMPARE(left->value, right->value);
    int order = one == other ? 0 : strcmp(one->name, other->name);
    order = order ? order : HL_COMPARE(one->size, other->size);
    order = order ? order : HL_COMPARE(left->pointer.offset, right->pointer.offset);
    return order ? order : HL_COMPARE(left->position, right->position);
}

static bool same_pointer(const struct hl_fact *left, const struct hl_fact *right)
{
    return left->type == right->type && left->offset == right->offset;
}

/* Pointers of one type that are whole objects apart, like p and p + 1, show an array. */
static void find_arrays(struct hl_claims *claims)
{
    struct hl_claim *all = claims->list.items;
    for (size_t first = 0, end; first < claims->list.count; first = end) {
        const struct hl_fact *pointer = &all[first].pointer;
        uint64_t step = 0;
        for (end = first + 1; end < claims->list.count && all[end].value == all[first].value &&
                              all[end].pointer.type == pointer->type;
             end++)
            step = HL_MAX(step, hl_facts_step(pointer, &all[end].pointer));
        for (size_t i = first; i < end; i++)
            all[i].pointer.step = step;
    }
}

bool hl_claims_sort(struct hl_claims *claims)
{
    struct hl_typing_subject *subject = claims->values->subject;
    size_t value_count = claims->values->list.count, kept = 0;
    struct hl_claim *all = claims->list.items;
    hl_array_sort(&claims->list, compare_claims);
    for (size_t i = 0; i < claims->list.count; i++) {
        struct hl_claim *last = kept > 0 ? &all[kept - 1] : NULL;
        if (last && last->value == all[i].value && same_pointer(&last->pointer, &all[i].pointer) &&
            hl_always_precedes(&subject->order, last->instruction, all[i].instruction))
            last->pointer.is_alone &= all[i].pointer.is_alone;
        else
            all[kept++] = all[i];
    }
    claims->list.count = kept;
    find_arrays(claims);

    claims->starts = hl_arena_alloc(&subject->arena, value_count + 1, sizeof(*claims->starts));
    for (size_t value = 0, next = 0; claims->starts && value <= value_count; value++) {
        while (next < kept && all[next].value < value)
            next++;
        claims->starts[value] = (uint32_t)next;
    }
    return claims->starts != NULL;
}

size_t hl_claims_at(const struct hl_claims *claims, uint32_t value, uint32_t instruction,
                    struct hl_fact *pointers, size_t capacity)
{
    const struct hl_block_order *order = &claims->values->subject->order;
    size_t count = 0;
    for (uint32_t i = claims->starts[value]; i < claims->starts[value + 1] && count < capacity;
         i++) {
        const struct hl_claim *claim = &claims->list.items[i];
        struct hl_fact pointer = claim->pointer;
        if (!hl_always_precedes(order, claim->instruction, instruction)) {
            if (!hl_always_follows(order, claim->instruction, instruction))
                continue;
            pointer.evidence = HL_TYPED_BY_LATER_USE;
        }
        if (count == 0 || !same_pointer(&pointers[count - 1], &pointer))
            pointers[count++] = pointer;
        else
            pointers[count - 1].evidence = HL_MAX(pointers[count - 1].evidence, pointer.evidence);
    }
    return count;
}
