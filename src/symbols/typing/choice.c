#include "symbols/typing/choice.h"

#include <string.h>

#include "base/compiler.h"
#include "symbols/fields.h"

enum preference { FIRST, SECOND, NEITHER };

void hl_candidate_locate(struct hl_candidate *candidate, unsigned size)
{
    uint64_t offset = candidate->pointer.offset;
    candidate->is_located = hl_fact_locate(&candidate->pointer, size, &candidate->part);
    candidate->is_neighbour = offset >= candidate->pointer.type->size;
}

static enum preference first_if(bool condition)
{
    return condition ? FIRST : SECOND;
}

static bool is_record(const struct hl_candidate *candidate)
{
    const struct hl_type *type = hl_type_innermost(candidate->pointer.type);
    return type->kind == HL_TYPE_RECORD && type->size > 1;
}

static enum hl_containment encloses(const struct hl_candidate *outer,
                                    const struct hl_candidate *inner)
{
    return hl_type_contains(outer->pointer.type, outer->pointer.offset - inner->pointer.offset,
                            hl_type_innermost(inner->pointer.type));
}

/* C's inheritance: structs that begin with the same members. */
static bool share_header(const struct hl_candidate *first, const struct hl_candidate *second)
{
    const struct hl_part *one = &first->part, *other = &second->part;
    return one->offset == other->offset && one->type->size == other->type->size && one->name &&
           other->name && strcmp(one->name, other->name) == 0;
}

static int scalar_rank(const struct hl_candidate *candidate)
{
    const struct hl_type *type = hl_type_innermost(candidate->pointer.type);
    if (hl_type_is_byte(type))
        return 0;
    return type->kind == HL_TYPE_POINTER && strncmp(type->name, "void ", strlen("void ")) != 0 ? 2
                                                                                               : 1;
}

static enum preference compare_records(const struct hl_candidate *first,
                                       const struct hl_candidate *second)
{
    enum hl_containment holds = encloses(first, second), is_held = encloses(second, first);
    if (holds || is_held)
        return first_if(holds ? holds == HL_INSIDE : is_held == HL_INSIDE_UNION);
    if (first->part.is_buffer != second->part.is_buffer)
        return first_if(second->part.is_buffer);
    if (share_header(first, second))
        return first_if(first->pointer.type->size >= second->pointer.type->size);
    if (first->is_neighbour != second->is_neighbour)
        return first_if(second->is_neighbour);
    /* Memory may be put to another use later. */
    bool is_later = first->pointer.evidence == HL_TYPED_BY_LATER_USE;
    if (is_later != (second->pointer.evidence == HL_TYPED_BY_LATER_USE))
        return first_if(!is_later);
    return NEITHER;
}

/*
 * What a pointer is later passed as may be a reuse of its memory, or the parameter of a function
 * that was merged with another. It does not turn an array of numbers into something else.
 */
static bool refines(const struct hl_candidate *record, const struct hl_candidate *scalar)
{
    const struct hl_type *element = hl_type_innermost(scalar->pointer.type);
    return record->pointer.evidence != HL_TYPED_BY_LATER_USE ||
           scalar->pointer.evidence == HL_TYPED_BY_LATER_USE || !record->is_located ||
           hl_type_is_byte(element) || element->kind == HL_TYPE_RECORD ||
           hl_same_type(record->part.type, element);
}

static enum preference compare(const struct hl_candidate *first, const struct hl_candidate *second)
{
    if (first->is_located != second->is_located)
        return first_if(first->is_located);
    if (first->pointer.type == second->pointer.type &&
        first->pointer.offset == second->pointer.offset)
        return FIRST;
    if (is_record(first) != is_record(second))
        return first_if(is_record(first) ? refines(first, second) : !refines(second, first));
    if (!is_record(first))
        return first_if(scalar_rank(first) >= scalar_rank(second));
    if (first->is_located)
        return compare_records(first, second);
    return first_if(first->pointer.type->size >= second->pointer.type->size);
}

const struct hl_candidate *hl_most_specific(const struct hl_candidate *candidates, size_t count)
{
    const struct hl_candidate *best = candidates;
    for (size_t i = 1; i < count; i++) {
        if (compare(best, &candidates[i]) == SECOND)
            best = &candidates[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (compare(best, &candidates[i]) == NEITHER)
            return NULL;
    }
    return best;
}
