#include "symbols/typing/facts.h"

#include "base/compiler.h"

enum { SMALLEST_VECTOR = 16, FARTHEST_BYTE = 16 };

static uint64_t magnitude(uint64_t number)
{
    return (int64_t)number < 0 ? -number : number;
}

static uint64_t common_divisor(uint64_t left, uint64_t right)
{
    left = magnitude(left);
    for (right = magnitude(right); right != 0;) {
        uint64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

static uint64_t wrap(uint64_t offset, uint64_t size)
{
    uint64_t rest = magnitude(offset) % size;
    return (int64_t)offset < 0 && rest != 0 ? size - rest : rest;
}

bool hl_facts_equal(const struct hl_fact *left, const struct hl_fact *right)
{
    return left->kind == right->kind && left->type == right->type &&
           left->derived == right->derived && left->offset == right->offset &&
           left->stride == right->stride && (left->step != 0) == (right->step != 0);
}

static bool steps_whole_objects(const struct hl_type *type, uint64_t stride)
{
    return type->size > 0 && stride != 0 && magnitude(stride) % type->size == 0;
}

uint64_t hl_facts_step(const struct hl_fact *left, const struct hl_fact *right)
{
    if (left->type != right->type || hl_type_is_extensible(left->type))
        return 0;
    uint64_t distance = left->offset - right->offset;
    bool is_step = !left->is_alone && !right->is_alone && steps_whole_objects(left->type, distance);
    uint64_t step = is_step ? magnitude(distance) : 0;
    return HL_MAX(step, HL_MAX(left->step, right->step));
}

static void add_stride(struct hl_fact *fact, uint64_t stride)
{
    if (fact->kind == HL_FACT_POINTER && steps_whole_objects(fact->type, stride) &&
        !hl_type_is_extensible(fact->type))
        fact->step = HL_MAX(fact->step, magnitude(stride));
    else
        fact->stride = common_divisor(fact->stride, stride);
}

struct hl_fact hl_fact_add(struct hl_fact fact, struct hl_fact number, uint64_t scale,
                           uint32_t root)
{
    if (number.kind == HL_FACT_PENDING || fact.kind == HL_FACT_PENDING)
        return (struct hl_fact){HL_FACT_PENDING};
    if (number.kind != HL_FACT_NUMBER)
        number = hl_fact_unknown(0, HL_UNTYPED_POINTER);
    uint64_t stride = number.stride * scale;
    fact.offset += number.offset * scale;
    if (stride == 0)
        return fact;
    if (fact.kind != HL_FACT_NUMBER) {
        add_stride(&fact, stride);
    } else if (number.root != 0 && (fact.stride == 0 || fact.root == number.root)) {
        /* Compilers write 7 * i as 8 * i - i. */
        fact.stride += stride;
        fact.root = number.root;
    } else {
        fact.stride = common_divisor(fact.stride, stride);
        fact.root = root;
    }
    return fact;
}

struct hl_fact hl_fact_subtract(const struct hl_fact *left, const struct hl_fact *right,
                                uint32_t root)
{
    struct hl_fact distance = hl_fact_unknown(root, HL_UNTYPED_POINTER);
    if (left->kind == HL_FACT_POINTER && left->type == right->type && left->type->size > 0) {
        distance.stride =
            common_divisor(left->type->size, common_divisor(left->stride, right->stride));
        distance.offset = left->offset - right->offset;
    }
    return distance;
}

/* Whether both offsets lie in one array of the type, or the second just past it. */
static bool share_array(const struct hl_type *type, uint64_t first, uint64_t second)
{
    uint64_t distance = second - first;
    do {
        if (type->kind == HL_TYPE_ARRAY && steps_whole_objects(type->element, distance))
            return first + distance <= type->size ||
                   (type->count <= 1 && (int64_t)(first + distance) >= 0);
    } while (hl_type_step_in(&type, &first));
    return false;
}

static bool merge_alike(struct hl_fact *first, const struct hl_fact *second)
{
    uint64_t distance = second->offset - first->offset;
    /* A loop that runs down an array steps back from an element that is not known. */
    bool is_in_stride = first->stride != 0 && magnitude(distance) % magnitude(first->stride) == 0 &&
                        first->type->kind == HL_TYPE_ARRAY;
    if (distance != 0 && !is_in_stride && !steps_whole_objects(first->type, distance) &&
        !share_array(first->type, first->offset, second->offset))
        return false;
    first->step = HL_MAX(first->step, second->step);
    first->is_alone |= second->is_alone;
    add_stride(first, second->stride);
    add_stride(first, distance);
    return true;
}

static bool step_in(struct hl_fact *pointer)
{
    const struct hl_type *type = pointer->type;
    if (pointer->step != 0)
        pointer->offset = wrap(pointer->offset, type->size);
    if ((int64_t)pointer->offset < 0 || !hl_type_step_in(&pointer->type, &pointer->offset))
        return false;
    uint64_t stride = pointer->stride;
    pointer->is_alone = true;
    pointer->step = pointer->stride = 0;
    add_stride(pointer, stride);
    return true;
}

/* Pointers into different types may still agree on a part: a base class, a list's link, a long. */
static bool merge_pointers(struct hl_fact *first, const struct hl_fact *second)
{
    const struct hl_fact whole = *first;
    do {
        struct hl_fact inner = *second;
        do {
            if (inner.type == first->type && merge_alike(first, &inner))
                return true;
        } while (step_in(&inner));
    } while (step_in(first));

    /* Stepping in stops at a union, such as the one in which a short string is kept. */
    bool is_inner = whole.type->size < second->type->size;
    const struct hl_fact *outer = is_inner ? second : &whole;
    *first = is_inner ? whole : *second;
    return hl_type_contains(outer->type, outer->offset - first->offset, first->type);
}

static bool derives_from(const struct hl_type *type, const struct hl_type *base)
{
    while (type != base && type->declared_count > 0 && type->declared[0].role == HL_MEMBER_BASE)
        type = type->declared[0].type;
    return type == base;
}

/* A search of a std::map keeps either the tree's header or a node, and reads a key from a node. */
static void keep_derived(struct hl_fact *merged, const struct hl_fact *input)
{
    const struct hl_type *derived = input->derived ? input->derived : input->type;
    if (derived == merged->type || input->offset != merged->offset ||
        !derives_from(derived, merged->type))
        return;
    merged->derived = !merged->derived || derives_from(derived, merged->derived) ? derived
                      : derives_from(merged->derived, derived)                   ? merged->derived
                                                                                 : merged->type;
}

struct hl_fact hl_fact_merge(struct hl_fact first, struct hl_fact second, uint32_t root)
{
    /* A null pointer, or another sentinel, is never followed. */
    if (second.kind == HL_FACT_PENDING ||
        (hl_fact_is_constant(&second) && hl_fact_is_address(&first)))
        return first;
    if (first.kind == HL_FACT_PENDING ||
        (hl_fact_is_constant(&first) && hl_fact_is_address(&second)))
        return second;
    if (first.kind != second.kind || (first.kind == HL_FACT_FRAME && first.root != second.root)) {
        bool had_conflict = HL_MAX(first.evidence, second.evidence) == HL_UNTYPED_CONFLICT;
        return hl_fact_unknown(root, had_conflict ? HL_UNTYPED_CONFLICT : HL_UNTYPED_POINTER);
    }
    if (first.kind == HL_FACT_POINTER) {
        struct hl_fact merged = first;
        if (!merge_pointers(&merged, &second))
            return hl_fact_unknown(root, HL_UNTYPED_CONFLICT);
        merged.evidence = HL_MIN(first.evidence, second.evidence);
        merged.derived = first.derived == first.type ? merged.type : NULL;
        if (!merged.derived)
            keep_derived(&merged, &first);
        if (merged.derived != merged.type)
            keep_derived(&merged, &second);
        return merged;
    }
    first.stride =
        common_divisor(common_divisor(first.stride, second.stride), second.offset - first.offset);
    if (first.kind == HL_FACT_NUMBER) {
        first.root = root;
        first.evidence = HL_MAX(first.evidence, second.evidence);
    }
    return first;
}

/*
 * An offset outside the type is that of a neighbour only if it is near, as in a[i - 1] or an
 * unrolled loop, and meets a field exactly. Farther ones come from a cast to a larger type.
 */
static bool find_in_neighbours(const struct hl_type *type, uint64_t offset, uint64_t step,
                               uint64_t stride, unsigned size, struct hl_part *part)
{
    if (step == 0 || offset < type->size)
        return hl_part_find(type, offset, stride, size, part);
    return offset + step < 3 * step &&
           hl_part_find(type, wrap(offset, type->size), stride, size, part) && !type->has_vtable &&
           (size == 0 || size == part->type->size || size >= SMALLEST_VECTOR);
}

/* glibc reaches a chunk's neighbours by adding a size to it, and adds nothing else that varies. */
static bool is_malloc_chunk(const struct hl_type *type)
{
    return strcmp(type->name, "struct malloc_chunk") == 0;
}

static bool locate_in_record(const struct hl_fact *pointer, unsigned size, struct hl_part *part)
{
    const struct hl_type *type = pointer->type;
    uint64_t offset = pointer->offset, stride = magnitude(pointer->stride);
    if (find_in_neighbours(type, offset, pointer->step, stride, size, part))
        return true;
    if (stride != 0 && is_malloc_chunk(type))
        return hl_part_find(type, offset, 0, size, part);
    if (steps_whole_objects(type, stride) && !type->open_ended &&
        find_in_neighbours(type, offset, stride, 0, size, part))
        return true;
    /* In p->a[i - 1], the constant leads to just before the array. */
    return (stride == size || (type->kind == HL_TYPE_ARRAY && stride == type->element->size)) &&
           find_in_neighbours(type, offset + stride, pointer->step, stride, size, part);
}

/* Past a struct may lie the rest of a larger one, but past a scalar lie more of its kind. */
static bool locate_in_scalar(const struct hl_fact *pointer, unsigned size, struct hl_part *part)
{
    const struct hl_type *type = pointer->type;
    bool is_elsewhere = pointer->offset >= type->size;
    bool is_natural = hl_type_is_byte(type)
                          ? hl_is_read_as_bytes(type, size)
                          : size == 0 || size == type->size || size >= SMALLEST_VECTOR;
    /* `((struct item *)block->bytes)->flag`, with no variable to show the cast. */
    if (hl_type_is_byte(type) && pointer->evidence <= HL_TYPED_BY_FLOW &&
        magnitude(pointer->offset) > HL_MAX(FARTHEST_BYTE, 4 * pointer->step))
        return false;
    if (type->size == 0 || (is_elsewhere && pointer->is_alone && !pointer->step) ||
        (!is_natural && (size > type->size || (is_elsewhere && !pointer->step))))
        return false;
    return hl_part_find(type, wrap(pointer->offset, type->size), magnitude(pointer->stride), size,
                        part);
}

bool hl_fact_locate(struct hl_fact *pointer, unsigned size, struct hl_part *part)
{
    if (pointer->derived && pointer->offset >= pointer->type->size && pointer->step == 0)
        pointer->type = pointer->derived;
    bool has_parts = pointer->type->kind == HL_TYPE_RECORD || pointer->type->kind == HL_TYPE_ARRAY;
    if (!(has_parts ? locate_in_record : locate_in_scalar)(pointer, size, part))
        return false;
    pointer->offset = part->offset;
    return true;
}
