#include "analysis/layout/touches.h"

#include "symbols/fields.h"
#include "symbols/typing/parts.h"
#include "symbols/typing/typing.h"

/* An access on a branch is part of the visit if it has at least this part of its cost. */
enum { RAREST_BRANCH = 5 };
/* Lines for each visit that an access may add, and still go unsampled. */
static const double most_hidden_lines = 0.1;

struct hl_extent hl_member_extent(const struct hl_type *record, size_t index)
{
    const struct hl_member *member = &record->declared[index];
    if (index + 1 == record->declared_count && hl_type_is_extensible(record))
        return (struct hl_extent){member->offset, UINT64_MAX};
    uint64_t size = hl_member_data_size(member);
    if (size == 0 || member->role == HL_MEMBER_VIRTUAL_BASE)
        return (struct hl_extent){1, 0};
    return (struct hl_extent){member->offset, member->offset + size - 1};
}

void hl_touches_add(struct hl_touches *touches, struct hl_touch touch)
{
    for (size_t at = 0; at < touches->count; at++) {
        struct hl_touch *known = &touches->items[at];
        if (known->member == touch.member && known->extent.first == touch.extent.first &&
            known->extent.last == touch.extent.last && known->is_certain >= touch.is_certain &&
            (known->is_certain == touch.is_certain || (known->op & touch.op) == touch.op)) {
            known->op |= touch.op;
            return;
        }
    }
    if (touches->count < HL_MOST_TOUCHES)
        touches->items[touches->count++] = touch;
}

/* An index that is not known may lead to any element of the outermost array on the way. */
static void widen_to_array(const struct hl_type *type, uint32_t line, struct hl_touch *touch)
{
    uint64_t inside = touch->extent.first;
    while (type->kind != HL_TYPE_ARRAY) {
        if (!hl_type_step_in(&type, &inside))
            return;
    }
    uint64_t first = touch->extent.first - inside;
    touch->is_anywhere = type->size > line || type->count <= 1;
    touch->extent = (struct hl_extent){first, first + HL_MAX(type->size, 1) - 1};
}

static void add_bytes(const struct hl_subject *subject, struct hl_touch touch, bool is_indexed,
                      struct hl_touches *touches)
{
    const struct hl_type *type = subject->type;
    if (is_indexed)
        widen_to_array(type, subject->starts.line, &touch);
    struct hl_extent whole = touch.extent;
    for (touch.member = 0; touch.member < type->declared_count; touch.member++) {
        struct hl_extent own = hl_member_extent(type, touch.member);
        touch.extent =
            (struct hl_extent){HL_MAX(whole.first, own.first), HL_MIN(whole.last, own.last)};
        if (touch.extent.first <= touch.extent.last)
            hl_touches_add(touches, touch);
    }
}

static struct hl_touch touch_at(uint64_t offset, unsigned size, unsigned op, bool is_certain)
{
    return (struct hl_touch){.extent = {offset, offset + HL_MAX(size, 1) - 1},
                             .op = op & (HL_OP_LOAD | HL_OP_STORE),
                             .is_certain = is_certain};
}

/* Where another access of the function falls in the subject. */
static bool locate(const struct hl_touch_request *request, const struct hl_access_type *other,
                   uint64_t *offset)
{
    const struct hl_access_type *sampled = request->sampled.use->instruction;
    const struct hl_type *type = request->subject->type;
    if (!(other->op & (HL_OP_LOAD | HL_OP_STORE)) ||
        (other->outcome == HL_TYPED_AS_LOCAL) != (sampled->outcome == HL_TYPED_AS_LOCAL))
        return false;
    if (other->type &&
        hl_place_within((struct hl_record_place){other->type, other->offset}, type, offset))
        return true;
    /* The code may know the object only as one of its bases, or not at all. */
    *offset = request->sampled.offset +
              (uint64_t)(int32_t)(other->context.constant - sampled->context.constant);
    return other->context.object == sampled->context.object && *offset < type->size &&
           !request->sampled.use->is_indexed && !other->is_indexed;
}

static bool holds(struct hl_subtree outer, struct hl_subtree inner)
{
    return inner.start < inner.end && outer.start <= inner.start && inner.start < outer.end;
}

static bool always_runs_with(const struct hl_access_context *other,
                             const struct hl_access_context *sampled)
{
    return other->loop == sampled->loop && (holds(other->dominated, sampled->dominated) ||
                                            holds(other->post_dominated, sampled->post_dominated));
}

static double lines_of(const struct hl_touches *touches, struct hl_starts starts)
{
    struct hl_extent extents[HL_MOST_TOUCHES];
    size_t count = 0;
    double anywhere = 0;
    for (size_t at = 0; at < touches->count; at++) {
        if (touches->items[at].is_anywhere)
            anywhere++;
        else
            extents[count++] = touches->items[at].extent;
    }
    return anywhere + hl_lines_touched(extents, count, starts, 0);
}

static void add_if_evident(const struct hl_touch_request *request,
                           const struct hl_access_type *other, uint64_t offset,
                           struct hl_touches *touches)
{
    const struct hl_access_type *sampled = request->sampled.use->instruction;
    bool is_always = always_runs_with(&other->context, &sampled->context);
    bool has_index = other->is_indexed && hl_type_has_array_at(other->type, other->offset);
    bool is_same_object = other->context.object == sampled->context.object ||
                          (is_always && (has_index || request->sampled.use->is_indexed));
    const uint64_t *cost = hl_map_find(request->costs, &(uint64_t){(uintptr_t)other});
    if (is_same_object && (is_always || (cost && *cost >= request->cost / RAREST_BRANCH)))
        add_bytes(request->subject, touch_at(offset, other->size, other->op, is_always), has_index,
                  touches);
}

/* Had it been on a line of its own, a frequent access would have been sampled. Here it may hide. */
static void add_if_hidden(const struct hl_touch_request *request,
                          const struct hl_access_type *other, uint64_t offset,
                          struct hl_touches *touches)
{
    const struct hl_record_use *use = request->sampled.use;
    const struct hl_access_context *sampled = &use->instruction->context;
    if (other->context.object != sampled->object && !always_runs_with(&other->context, sampled))
        return;
    bool is_in_cold_part = hl_object_symbol(use->binary, other->address) !=
                           hl_object_symbol(use->binary, use->instruction->address);
    if (is_in_cold_part)
        return;
    size_t count = touches->count;
    double lines = lines_of(touches, request->subject->starts);
    add_bytes(request->subject, touch_at(offset, other->size, other->op, false), other->is_indexed,
              touches);
    if (touches->count > count &&
        lines_of(touches, request->subject->starts) > lines + most_hidden_lines)
        touches->count = count;
}

bool hl_touches_find(const struct hl_touch_request *request, struct hl_touches *touches)
{
    const struct hl_record_use *use = request->sampled.use;
    touches->count = 0;
    add_bytes(request->subject, touch_at(request->sampled.offset, use->size, use->op, true),
              use->is_indexed, touches);
    if (!use->instruction)
        return false;
    struct hl_typed_function function =
        hl_object_typed_function(use->binary, use->instruction->address);
    uint64_t offset;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = 0; at < function.count; at++) {
            const struct hl_access_type *other = &function.accesses[at];
            if (other != use->instruction && locate(request, other, &offset))
                (pass == 0 ? add_if_evident : add_if_hidden)(request, other, offset, touches);
        }
    }
    return true;
}
