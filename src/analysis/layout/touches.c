#include "analysis/layout/touches.h"

#include "code/calls.h"
#include "symbols/code.h"
#include "symbols/typing/parts.h"
#include "symbols/typing/typing.h"

/* An access on a branch is part of the visit if it has at least this part of its cost. */
enum { RAREST_BRANCH = 5 };
enum { DEEPEST_CALL = 3, MOST_CALLEES = 32, MOST_CALLERS = 16 };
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
        if (known->member == touch.member && known->bits.first == touch.bits.first &&
            known->bits.last == touch.bits.last && known->is_certain >= touch.is_certain &&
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
    touch->bits = hl_bits_of(touch->extent);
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

void hl_touches_add_hidden(struct hl_touches *touches, struct hl_touch touch,
                           struct hl_starts starts)
{
    size_t count = touches->count;
    touch.is_certain = false;
    hl_touches_add(touches, touch);
    if (touches->count == count)
        return;
    double with = lines_of(touches, starts);
    touches->count = count;
    touches->count += with <= lines_of(touches, starts) + most_hidden_lines;
}

static bool overlap(struct hl_extent left, struct hl_extent right)
{
    return HL_MAX(left.first, right.first) <= HL_MIN(left.last, right.last);
}

/* A bit field is read by the word, and a string by the vector, along with what lies beside them. */
static bool only_spills_into(const struct hl_type *type, size_t member, struct hl_extent access)
{
    struct hl_extent own = hl_member_extent(type, member);
    if (type->declared[member].type->kind != HL_TYPE_ARRAY ||
        (access.first <= own.first && own.last <= access.last))
        return false;
    for (size_t at = 0; at < type->declared_count; at++) {
        struct hl_extent other = hl_member_extent(type, at);
        const struct hl_member *neighbour = &type->declared[at];
        if (!type->is_union && overlap(other, access) &&
            (neighbour->bits ||
             (neighbour->type->kind == HL_TYPE_ARRAY && other.first < own.first)))
            return true;
    }
    return false;
}

enum presence { EVIDENT, IF_HIDDEN };

static void add_bytes(const struct hl_subject *subject, struct hl_touch touch, bool is_indexed,
                      enum presence presence, struct hl_touches *touches)
{
    const struct hl_type *type = subject->type;
    if (is_indexed)
        widen_to_array(type, subject->starts.line, &touch);
    struct hl_extent whole = touch.extent;
    struct hl_bit_extent bits = touch.bits;
    for (touch.member = 0; touch.member < type->declared_count; touch.member++) {
        struct hl_extent own = hl_member_extent(type, touch.member);
        if (!overlap(whole, own) || only_spills_into(type, touch.member, whole))
            continue;
        touch.extent =
            (struct hl_extent){HL_MAX(whole.first, own.first), HL_MIN(whole.last, own.last)};
        touch.bits = (struct hl_bit_extent){HL_MAX(bits.first, hl_bits_of(own).first),
                                            HL_MIN(bits.last, hl_bits_of(own).last)};
        if (presence == EVIDENT)
            hl_touches_add(touches, touch);
        else
            hl_touches_add_hidden(touches, touch, subject->starts);
    }
}

static struct hl_touch touch_at(uint64_t offset, struct hl_access_width width, unsigned op,
                                bool is_certain)
{
    struct hl_bit_extent bits = hl_bits_at(offset, width);
    return (struct hl_touch){.extent = {bits.first / 8, bits.last / 8},
                             .bits = bits,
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

struct search {
    const struct hl_touch_request *request;
    struct hl_touches *touches;
    enum presence presence; /* that this pass looks for */
    size_t callees_left;
};

/* A function that has a pointer into the visited object. */
struct holder {
    struct hl_typed_function function;
    uint64_t address;                        /* in its hot part */
    const struct hl_access_context *context; /* of the pointer */
    uint64_t offset;                         /* that it points to */
    bool is_always;                          /* it runs in each visit */
    unsigned depth;                          /* of calls */
};

static bool is_frequent(const struct hl_touch_request *request, const struct hl_access_type *other)
{
    const uint64_t *cost = hl_map_find(request->costs, &(uint64_t){(uintptr_t)other});
    return cost && *cost >= request->cost / RAREST_BRANCH;
}

static void add_access(struct search *search, const struct holder *holder,
                       const struct hl_access_type *other, uint64_t offset)
{
    const struct hl_touch_request *request = search->request;
    const struct hl_record_use *use = request->sampled.use;
    bool runs_with = always_runs_with(&other->context, holder->context);
    bool has_index = other->is_indexed && hl_type_has_array_at(other->type, other->offset);
    bool has_same_pointer = other->context.object == holder->context->object;
    struct hl_touch touch =
        touch_at(offset, other->width, other->op, holder->is_always && runs_with);
    if (search->presence == EVIDENT) {
        if ((has_same_pointer || (runs_with && (has_index || use->is_indexed))) &&
            (touch.is_certain || is_frequent(request, other)))
            add_bytes(request->subject, touch, has_index, EVIDENT, search->touches);
    } else if ((has_same_pointer || runs_with) &&
               hl_object_symbol(use->binary, other->address) ==
                   hl_object_symbol(use->binary, holder->address)) {
        add_bytes(request->subject, touch, other->is_indexed, IF_HIDDEN, search->touches);
    }
}

/* False unless the other address is the holder's pointer plus a constant, and within the object. */
static bool offset_of(const struct search *search, const struct holder *holder,
                      const struct hl_access_context *other, uint64_t *offset)
{
    *offset = holder->offset + (uint64_t)(int32_t)(other->constant - holder->context->constant);
    const struct hl_type *type = search->request->subject->type;
    return other->object == holder->context->object &&
           (*offset < type->size || (*offset == type->size && type->open_ended));
}

/* Of a function such as strcmp, only the start of its argument is known to be used. */
static void add_argument(struct search *search, uint64_t offset, bool is_always)
{
    const struct hl_subject *subject = search->request->subject;
    if (offset > 0 && is_always == (search->presence == EVIDENT) &&
        hl_type_has_array_at(subject->type, offset))
        add_bytes(subject, touch_at(offset, (struct hl_access_width){1}, 0, is_always), false,
                  search->presence, search->touches);
}

static void follow_calls(struct search *search, const struct holder *caller);

static void follow_argument(struct search *search, const struct holder *caller,
                            const struct hl_passed_value *argument, uint64_t offset)
{
    struct holder callee = {
        .address = argument->callee,
        .offset = offset,
        .is_always = caller->is_always && always_runs_with(&argument->context, caller->context),
        .depth = caller->depth + 1,
    };
    if (argument->callee)
        callee.function =
            hl_object_typed_function(search->request->sampled.use->binary, argument->callee);
    const struct hl_passed_value *passed = callee.function.passed;
    for (size_t at = 0; at < callee.function.passed_count && passed[at].call == 0; at++) {
        if (passed[at].position == argument->position)
            callee.context = &passed[at].context;
    }
    if (!callee.context) {
        add_argument(search, offset, callee.is_always);
        return;
    }
    for (size_t at = 0; at < callee.function.count; at++) {
        const struct hl_access_type *other = &callee.function.accesses[at];
        if (other->op & (HL_OP_LOAD | HL_OP_STORE) &&
            offset_of(search, &callee, &other->context, &offset))
            add_access(search, &callee, other, offset);
    }
    follow_calls(search, &callee);
}

static void follow_calls(struct search *search, const struct holder *caller)
{
    uint64_t offset;
    for (size_t at = 0; caller->depth < DEEPEST_CALL && at < caller->function.passed_count; at++) {
        const struct hl_passed_value *passed = &caller->function.passed[at];
        if (passed->call != 0 && search->callees_left > 0 &&
            offset_of(search, caller, &passed->context, &offset)) {
            search->callees_left--;
            follow_argument(search, caller, passed, offset);
        }
    }
}

/* Whatever object of the type a caller uses around the call is taken to be the visited one. */
static void add_around_call(const struct hl_touch_request *request, struct hl_typed_function caller,
                            const struct hl_access_context *call, struct hl_touches *touches)
{
    uint64_t offset;
    for (size_t at = 0; at < caller.count; at++) {
        const struct hl_access_type *other = &caller.accesses[at];
        bool is_near = other->context.loop == call->loop &&
                       (holds(call->dominated, other->context.dominated) ||
                        always_runs_with(&other->context, call));
        if (is_near && other->op & (HL_OP_LOAD | HL_OP_STORE) && other->type &&
            other->outcome != HL_TYPED_AS_LOCAL &&
            hl_place_within((struct hl_record_place){other->type, other->offset},
                            request->subject->type, &offset))
            add_bytes(request->subject, touch_at(offset, other->width, other->op, false),
                      other->is_indexed, IF_HIDDEN, touches);
    }
}

/* A look-up takes the miss, and its caller then reads the entry for free. */
static void add_from_callers(const struct hl_touch_request *request, struct hl_touches *touches)
{
    const struct hl_record_use *use = request->sampled.use;
    const struct hl_symbol *function = hl_object_symbol(use->binary, use->instruction->address);
    const struct hl_code *code = hl_object_code(use->binary);
    uint64_t calls[MOST_CALLERS];
    size_t count =
        function && code ? hl_find_calls(code, function->address, calls, MOST_CALLERS) : 0;
    for (size_t number = 0; number < count; number++) {
        struct hl_typed_function caller = hl_object_typed_function(use->binary, calls[number]);
        size_t at = 0;
        while (at < caller.passed_count && caller.passed[at].call != calls[number])
            at++;
        if (at < caller.passed_count)
            add_around_call(request, caller, &caller.passed[at].context, touches);
    }
}

bool hl_touches_find(const struct hl_touch_request *request, struct hl_touches *touches)
{
    const struct hl_record_use *use = request->sampled.use;
    touches->count = 0;
    add_bytes(request->subject, touch_at(request->sampled.offset, use->width, use->op, true),
              use->is_indexed, EVIDENT, touches);
    if (!use->instruction)
        return false;
    uint64_t address = use->instruction->address, offset;
    const struct holder sampled = {hl_object_typed_function(use->binary, address), address,
                                   &use->instruction->context, request->sampled.offset, true};
    for (enum presence presence = EVIDENT; presence <= IF_HIDDEN; presence++) {
        struct search search = {request, touches, presence, MOST_CALLEES};
        for (size_t at = 0; at < sampled.function.count; at++) {
            const struct hl_access_type *other = &sampled.function.accesses[at];
            if (other != use->instruction && locate(request, other, &offset))
                add_access(&search, &sampled, other, offset);
        }
        if (request->follows_calls && !use->is_indexed)
            follow_calls(&search, &sampled);
    }
    if (request->searches_callers)
        add_from_callers(request, touches);
    return true;
}
