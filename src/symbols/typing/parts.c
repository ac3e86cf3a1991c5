#include "symbols/typing/parts.h"

#include "base/compiler.h"

/* Unions of unions could otherwise take time that is exponential in their depth. */
enum { MOST_VISITS = 4096 };

bool hl_is_read_as_bytes(const struct hl_type *byte, unsigned size)
{
    enum { SHORT_NUMBER = 4, SMALLEST_VECTOR = 16 };
    return size <= 1 || size >= SMALLEST_VECTOR ||
           (size <= SHORT_NUMBER && strcmp(byte->name, "char") != 0);
}

bool hl_type_is_extensible(const struct hl_type *type)
{
    while (type->kind == HL_TYPE_RECORD && !type->is_union && type->member_count > 0) {
        type = type->members[type->member_count - 1].type;
        if (type->kind == HL_TYPE_ARRAY)
            return type->count <= 1;
    }
    return false;
}

static bool reaches(const struct hl_type *record, const struct hl_member *member, bool is_last,
                    uint64_t offset)
{
    const struct hl_type *type = member->type;
    if (offset < member->offset || member->role == HL_MEMBER_VIRTUAL_BASE)
        return false;
    return offset - member->offset < member->size ||
           (is_last && !record->is_union &&
            (type->kind == HL_TYPE_ARRAY ? type->count <= 1 : hl_type_is_extensible(type)));
}

struct search {
    unsigned size;
    unsigned visits;
    bool found, has_several_pointers;
    struct hl_part *result;
};

static void reach_scalar(struct search *search, struct hl_part part, uint64_t offset,
                         bool is_bit_field)
{
    const struct hl_type *type = part.type;
    bool is_pointer = type->kind == HL_TYPE_POINTER;
    bool is_within = offset + search->size <= type->size;
    /* Fortran's array descriptors go on after the address. */
    uint64_t address_size = is_pointer ? HL_MIN(type->size, sizeof(uint64_t)) : 0;
    bool fits = search->size == 0 || is_bit_field || type->kind == HL_TYPE_OPAQUE ||
                (offset == 0 ? search->size >= address_size : offset >= address_size && is_within);
    if (!fits)
        return;
    const struct hl_type *pointer = search->found ? search->result->pointer : NULL;
    if (is_pointer && offset == 0) {
        search->has_several_pointers |= pointer && pointer != type;
        pointer = type;
    }
    if (!search->found || type->size == search->size)
        *search->result = part;
    search->result->pointer = search->has_several_pointers ? NULL : pointer;
    search->found = true;
}

/* `part.offset` is where `part.type` starts. */
static void descend(struct search *search, struct hl_part part, uint64_t offset, uint64_t stride,
                    bool is_bit_field)
{
    for (; part.type->kind == HL_TYPE_ARRAY; part.type = part.type->element) {
        uint64_t step = part.type->element->size, index = offset / step;
        bool explains_stride = stride != 0 && stride % step == 0;
        part.is_indexed |= explains_stride;
        part.is_buffer = hl_type_is_byte(part.type->element);
        part.offset += !part.is_indexed && index < part.type->count ? index * step : 0;
        stride = explains_stride ? 0 : stride;
        offset %= step;
    }
    const struct hl_type *type = part.type;
    if (type->kind != HL_TYPE_RECORD || type->member_count == 0) {
        part.offset += offset;
        if (stride == 0)
            reach_scalar(search, part, offset, is_bit_field);
        return;
    }
    for (size_t i = 0; i < type->member_count && search->visits < MOST_VISITS; i++) {
        const struct hl_member *member = &type->members[i];
        if (!reaches(type, member, i + 1 == type->member_count, offset))
            continue;
        search->visits++;
        descend(search,
                (struct hl_part){member->type, member->name, part.offset + member->offset,
                                 part.is_indexed},
                offset - member->offset, stride, member->bits != 0);
    }
}

bool hl_part_find(const struct hl_type *type, uint64_t offset, uint64_t stride, unsigned size,
                  struct hl_part *part)
{
    struct search search = {.size = size, .result = part};
    bool is_unbounded =
        type->kind == HL_TYPE_ARRAY ? type->count == 0 : hl_type_is_extensible(type);
    if (offset < type->size || (is_unbounded && (int64_t)offset >= 0))
        descend(&search, (struct hl_part){type}, offset, stride, false);
    return search.found;
}

static enum hl_containment contains(const struct hl_type *outer, uint64_t offset,
                                    const struct hl_type *inner, unsigned *visits)
{
    for (; !hl_same_type(outer, inner) && outer->kind == HL_TYPE_ARRAY; outer = outer->element)
        offset %= outer->element->size;
    if (hl_same_type(outer, inner))
        return offset == 0 ? HL_INSIDE : HL_NOT_INSIDE;
    for (size_t i = 0; i < outer->declared_count && *visits < MOST_VISITS; i++) {
        const struct hl_member *member = &outer->declared[i];
        if (!reaches(outer, member, i + 1 == outer->declared_count, offset))
            continue;
        ++*visits;
        enum hl_containment found = contains(member->type, offset - member->offset, inner, visits);
        if (found)
            return outer->is_union ? HL_INSIDE_UNION : found;
    }
    return HL_NOT_INSIDE;
}

enum hl_containment hl_type_contains(const struct hl_type *outer, uint64_t offset,
                                     const struct hl_type *inner)
{
    unsigned visits = 0;
    return (int64_t)offset < 0 ? HL_NOT_INSIDE : contains(outer, offset, inner, &visits);
}

bool hl_type_step_in(const struct hl_type **type, uint64_t *offset)
{
    const struct hl_type *outer = *type;
    if (outer->kind == HL_TYPE_ARRAY) {
        *type = outer->element;
        *offset %= outer->element->size;
        return true;
    }
    /* A later member may lie in the padding of a base class. */
    for (size_t i = outer->declared_count; !outer->is_union && i-- > 0;) {
        const struct hl_member *member = &outer->declared[i];
        bool is_empty = member->type->kind == HL_TYPE_RECORD && member->type->member_count == 0;
        if (!is_empty && reaches(outer, member, i + 1 == outer->declared_count, *offset)) {
            *type = member->type;
            *offset -= member->offset;
            return member->bits == 0;
        }
    }
    return false;
}

bool hl_type_has_array_at(const struct hl_type *type, uint64_t offset)
{
    while (type->kind != HL_TYPE_ARRAY) {
        if (!hl_type_step_in(&type, &offset))
            return false;
    }
    return true;
}
