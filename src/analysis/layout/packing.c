#include "analysis/layout/packing.h"

#include "base/compiler.h"
#include "base/packer.h"
#include "symbols/fields.h"
#include "symbols/typing/parts.h"

static uint64_t bits_of(const struct hl_member *member)
{
    return member->bits ? member->bits : 8 * member->size;
}

static uint64_t present_bit(const struct hl_member *member)
{
    return 8 * member->offset + member->first_bit;
}

static uint64_t place(const struct hl_type *type, size_t index, uint64_t end)
{
    const struct hl_member *member = &type->declared[index];
    if (type->is_packed)
        return member->bits ? end : hl_round_up(end, 8);
    uint64_t unit = 8 * (uint64_t)member->alignment;
    bool fits_in_unit = member->bits && end % unit + member->bits <= 8 * member->type->size;
    return fits_in_unit ? end : hl_round_up(end, unit);
}

uint64_t hl_packing_next(const struct hl_packing *packing, size_t member)
{
    return place(packing->frame->type, member, packing->end);
}

void hl_packing_add(struct hl_packing *packing, size_t member)
{
    const struct hl_type *type = packing->frame->type;
    const struct hl_member *added = &type->declared[member];
    uint64_t bit = hl_packing_next(packing, member);
    packing->offsets[member] = bit / 8;
    packing->slots[packing->slot_count++] =
        (struct hl_packed_slot){(uint16_t)member, bit / 8, added->size};
    packing->end = bit + bits_of(added);
    packing->alignment = HL_MAX(packing->alignment, type->is_packed ? 1 : added->alignment);
}

void hl_packing_pad(struct hl_packing *packing, uint64_t offset)
{
    uint64_t end = hl_packing_bytes(packing);
    if (end >= offset)
        return;
    packing->slots[packing->slot_count++] = (struct hl_packed_slot){HL_PADDING, end, offset - end};
    packing->end = 8 * offset;
}

void hl_packing_start(struct hl_packing *packing, const struct hl_record_frame *frame)
{
    packing->frame = frame;
    packing->slot_count = 0;
    packing->end = 8 * frame->start;
    packing->alignment = 1;
    for (size_t at = 0; at < frame->type->declared_count; at++) {
        const struct hl_member *member = &frame->type->declared[at];
        packing->offsets[at] = member->role == HL_MEMBER_FIELD ? UINT64_MAX : member->offset;
        if (member->role != HL_MEMBER_FIELD && !frame->type->is_packed)
            packing->alignment = HL_MAX(packing->alignment, member->alignment);
    }
    for (size_t at = 0; at < frame->pinned; at++)
        hl_packing_add(packing, frame->fields.items[at]);
}

void hl_packing_fill(struct hl_packing *packing, const struct hl_member_order *pool, uint64_t limit)
{
    const struct hl_member *members = packing->frame->type->declared;
    while (packing->end < limit) {
        size_t best = HL_PADDING;
        uint64_t best_bit = UINT64_MAX;
        for (size_t at = 0; at < pool->count; at++) {
            size_t member = pool->items[at];
            uint64_t bit =
                hl_packing_has(packing, member) ? UINT64_MAX : hl_packing_next(packing, member);
            if (bit > limit || bits_of(&members[member]) > limit - bit)
                continue;
            if (bit < best_bit ||
                (bit == best_bit && members[member].alignment > members[best].alignment)) {
                best = member;
                best_bit = bit;
            }
        }
        if (best == HL_PADDING)
            return;
        hl_packing_add(packing, best);
    }
}

static uint64_t present_end(const struct hl_record_frame *frame)
{
    if (frame->fields.count == 0)
        return 8 * frame->start;
    const struct hl_member *last =
        &frame->type->declared[frame->fields.items[frame->fields.count - 1]];
    return present_bit(last) + bits_of(last);
}

uint64_t hl_packing_size(const struct hl_packing *packing)
{
    const struct hl_record_frame *frame = packing->frame;
    const struct hl_type *type = frame->type;
    if (packing->slot_count > 0 && frame->earliest_start != frame->start) {
        const struct hl_packed_slot *first = &packing->slots[0];
        if (first->member == HL_PADDING ||
            place(type, first->member, 8 * frame->earliest_start) != 8 * first->offset)
            return 0;
    }
    /* Virtual bases follow the fields. They stay where they are, or come closer. */
    if (frame->has_virtual_base)
        return packing->end <= present_end(frame) ? type->size : 0;
    return hl_round_up(hl_packing_bytes(packing), type->alignment);
}

static void add_in_order(struct hl_record_frame *frame, size_t index)
{
    const struct hl_member *members = frame->type->declared;
    uint16_t *items = frame->fields.items;
    size_t at = frame->fields.count++;
    /* Rust declares in one order and lays out in another. */
    for (; at > 0; at--) {
        const struct hl_member *before = &members[items[at - 1]], *added = &members[index];
        if (present_bit(before) + bits_of(before) <= present_bit(added))
            break;
        items[at] = items[at - 1];
    }
    items[at] = (uint16_t)index;
}

static void find_start(struct hl_record_frame *frame)
{
    const struct hl_type *type = frame->type;
    for (size_t at = 0; at < type->declared_count; at++) {
        const struct hl_member *member = &type->declared[at];
        uint64_t used = hl_member_data_size(member);
        frame->has_virtual_base |= member->role == HL_MEMBER_VIRTUAL_BASE;
        if (member->role == HL_MEMBER_FIELD || member->role == HL_MEMBER_VIRTUAL_BASE || used == 0)
            continue;
        frame->earliest_start = HL_MAX(frame->earliest_start, member->offset + used);
        frame->start =
            HL_MAX(frame->start, member->offset + (member->type->has_vtable ? used : member->size));
    }
    if (frame->fields.count == 0)
        return;
    size_t first = frame->fields.items[0];
    uint64_t bit = present_bit(&type->declared[first]);
    if (bit < 8 * frame->start)
        frame->start = frame->earliest_start;
    else if (place(type, first, 8 * frame->earliest_start) != bit)
        frame->earliest_start = frame->start;
}

bool hl_record_frame_make(struct hl_record_frame *frame, const struct hl_type *type)
{
    *frame = (struct hl_record_frame){type};
    for (size_t at = 0; at < type->declared_count; at++) {
        const struct hl_member *member = &type->declared[at];
        if (member->role == HL_MEMBER_FIELD && member->type->kind == HL_TYPE_OPAQUE)
            return false;
        if (member->role == HL_MEMBER_FIELD)
            add_in_order(frame, at);
    }
    frame->has_tail = frame->fields.count > 0 && hl_type_is_extensible(type);
    find_start(frame);
    struct hl_packing packing;
    hl_packing_start(&packing, frame);
    for (size_t at = 0; at < frame->fields.count; at++) {
        size_t member = frame->fields.items[at];
        if (hl_packing_next(&packing, member) != present_bit(&type->declared[member]))
            return false;
        hl_packing_add(&packing, member);
    }
    return hl_packing_size(&packing) == type->size;
}
