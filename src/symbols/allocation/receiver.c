#include "symbols/allocation/receiver.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/allocation/follow.h"
#include "symbols/allocation/origin.h"
#include "symbols/allocation/self.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/type_name.h"

enum { PAIR_SIZE = 16 };

struct reading {
    struct hl_body *body;
    struct hl_debug_info *info;
    struct hl_receipt *receipt;
    const struct hl_instruction *call; /* NULL without a decoder */
    uint64_t return_address;
    struct hl_handover incoming;
    struct hl_scopes scopes; /* of the call */
    struct hl_paths paths;
    struct hl_handover returned, stored, in_returned_object; /* by falling preference */
};

/* How some paths were found. */
struct evidence {
    size_t level;    /* the receiver whose code it is */
    uint64_t header; /* the pointer is this far into what the callee gave */
    bool is_container;
    bool is_early;
};

static bool declares(Dwarf_Die *scope, Dwarf_Die *variable)
{
    Dwarf_Die child, origin;
    HL_FOR_EACH_CHILD (child, scope) {
        if (child.addr == variable->addr ||
            (hl_entry_reference(&child, DW_AT_abstract_origin, &origin) &&
             origin.addr == variable->addr))
            return true;
    }
    return false;
}

/* The count of receivers if it is none of them. */
static size_t level_of_function(const struct hl_receipt *receipt, uint64_t function)
{
    size_t level = 0;
    while (level < receipt->count &&
           hl_entry_key(&receipt->receivers[level].frame.entry) != function)
        level++;
    return level;
}

/* The innermost receiver among the scopes; or, if given, the one that declares a variable. */
static size_t level_in_scopes(const struct hl_receipt *receipt, struct hl_scopes *scopes,
                              Dwarf_Die *variable)
{
    size_t level = receipt->count;
    for (size_t i = 0; i < scopes->count; i++) {
        level = HL_MIN(level, level_of_function(receipt, hl_entry_key(&scopes->entries[i])));
        if (variable && declares(&scopes->entries[i], variable))
            return level;
    }
    return variable ? receipt->count : level;
}

/*
 * A variable whose scope starts after the call only borrows the block, as a loop's pointer does. In
 * Rust, though, every scope starts after its variable has been given a value.
 */
static size_t level_of_local(struct reading *reading, struct hl_path *path)
{
    return path->function && hl_entry_language(&path->variable) == DW_LANG_Rust
               ? level_of_function(reading->receipt, path->function)
               : level_in_scopes(reading->receipt, &reading->scopes, &path->variable);
}

/* A pool threads its free slots, whatever their size, on a struct that is just a link. */
static bool is_free_list_link(struct hl_debug_info *info, const struct hl_type *type)
{
    return type->member_count == 1 && hl_layout_pointed_to(info, type->members[0].type) == type;
}

static void add_type(struct reading *reading, const struct hl_type *pointer, bool single,
                     const struct evidence *evidence)
{
    const struct hl_type *type = hl_layout_pointed_to(reading->info, pointer);
    uint64_t header = reading->incoming.offset + evidence->header;
    if (!type || reading->incoming.offset > UINT8_MAX || header > UINT8_MAX ||
        (evidence->header > 0 && type->kind != HL_TYPE_RECORD))
        return;
    /* Far from the call, a pointer may be one of several views of the block. */
    if (!evidence->is_early && reading->receipt->types.count > 0) {
        if (type->open_ended || evidence->header > 0)
            return;
        single = true;
    }
    /* A pointer to a class with virtual functions often leads to a larger, derived one. */
    single = evidence->header == 0 &&
             (single || type->has_vtable || is_free_list_link(reading->info, type));
    hl_site_types_add(&reading->receipt->types,
                      (struct hl_site_type){type, single, (uint8_t)header});
}

static void add_holder(struct hl_receiver *receiver, struct hl_path *path, struct hl_target target)
{
    bool is_callers =
        path->steps.count > 1 && dwarf_tag(&path->variable) == DW_TAG_formal_parameter;
    receiver->hands_on |= is_callers;
    if (path->root == HL_ROOT_LOCAL && target.is_plain && !target.container &&
        !target.is_in_own_container) {
        if (!receiver->variable.name)
            receiver->variable = target;
    } else if (!receiver->member.name ||
               (receiver->member_is_callers && path->root == HL_ROOT_GLOBAL)) {
        receiver->member = target;
        receiver->member_is_callers = is_callers;
    }
}

/* As in `m = malloc(...); m->data = malloc(...); return m;` */
static void notice_returned_object(struct reading *reading, struct hl_path *path,
                                   const struct evidence *evidence)
{
    const struct hl_type *type = hl_layout_of_value(reading->info, &path->variable);
    if (path->steps.count < 2 || dwarf_tag(&path->variable) != DW_TAG_variable ||
        type->kind != HL_TYPE_POINTER || reading->in_returned_object.root != HL_ROOT_NONE ||
        type != hl_layout_of_value(reading->info, &reading->body->function))
        return;
    reading->in_returned_object =
        (struct hl_handover){HL_ROOT_RESULT, reading->body->architecture->result, path->steps,
                             reading->incoming.offset, evidence->is_container};
}

static void take_variable(struct reading *reading, struct hl_path *path,
                          const struct evidence *evidence)
{
    struct hl_receipt *receipt = reading->receipt;
    struct hl_target target;
    if (!hl_path_target(reading->info, path, &reading->info->object->arena, &target) ||
        !(evidence->is_container ? target.container : target.pointer))
        return;
    size_t level = path->root == HL_ROOT_GLOBAL ? evidence->level : level_of_local(reading, path);
    bool is_users = level < receipt->count && !receipt->receivers[level].role.is_library;
    bool is_artificial = dwarf_hasattr_integrate(&path->variable, DW_AT_artificial);
    const struct hl_type *pointee = hl_layout_pointed_to(reading->info, target.pointer);
    bool is_library_bytes = pointee && pointee->size == 1 && (!is_users || target.container);
    if (target.container ? strcmp(target.container->name, "std::string") == 0 : !is_library_bytes)
        add_type(reading, target.pointer, is_artificial && target.is_plain, evidence);

    if (!is_users || (is_artificial && target.is_plain) || hl_starts_with(target.name, "__") ||
        (evidence->header > 0 && (!pointee || pointee->kind != HL_TYPE_RECORD)))
        return;
    add_holder(&receipt->receivers[level], path, target);
    if (path->root == HL_ROOT_LOCAL && level + 1 == receipt->count)
        notice_returned_object(reading, path, evidence);
    for (size_t inner = 0; inner < level && path->root == HL_ROOT_LOCAL; inner++)
        receipt->receivers[inner].hands_on = true;
}

/* Takes and empties `reading->paths`. */
static void take_paths(struct reading *reading, const struct evidence *evidence)
{
    for (size_t i = 0; i < reading->paths.count; i++) {
        struct hl_path *path = &reading->paths.items[i];
        uint64_t offset = reading->incoming.offset;
        if (path->root == HL_ROOT_LOCAL || path->root == HL_ROOT_GLOBAL)
            take_variable(reading, path, evidence);
        else if (path->root == HL_ROOT_ARGUMENT && reading->stored.root == HL_ROOT_NONE)
            reading->stored = (struct hl_handover){
                HL_ROOT_ARGUMENT, path->base, path->steps,
                offset == HL_SOMEWHERE_INSIDE ? offset : offset + evidence->header,
                evidence->is_container};
    }
    reading->paths.count = 0;
}

/* What was followed is the block, or an object that the callee's further steps lead on from. */
static bool follows_block(const struct reading *reading)
{
    const struct hl_handover *incoming = &reading->incoming;
    return !incoming->is_container &&
           (incoming->root == HL_ROOT_ARGUMENT || incoming->steps.count == 1);
}

static struct hl_steps steps_from(const struct reading *reading, uint64_t where)
{
    struct hl_steps steps = {.count = 1};
    if (reading->incoming.root == HL_ROOT_RESULT)
        steps = reading->incoming.steps;
    steps.offsets[0] = where;
    return steps;
}

static bool leaves_the_stack(const struct hl_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (paths->items[i].root == HL_ROOT_STACK && paths->items[i].steps.count == 1)
            return false;
    }
    return paths->count > 0;
}

static void see_store(struct reading *reading, const struct hl_sighting *sighting,
                      struct evidence *evidence)
{
    const struct hl_instruction *store = sighting->instruction;
    hl_origins_of_operand(reading->body, store, &store->access.memory,
                          steps_from(reading, sighting->where), &reading->paths);
    struct hl_scopes scopes;
    hl_scopes_find(reading->info, store->address, &scopes);
    evidence->level = level_in_scopes(reading->receipt, &scopes, NULL);
    if (evidence->level < reading->receipt->count && follows_block(reading))
        reading->receipt->receivers[evidence->level].keeps |= leaves_the_stack(&reading->paths);
}

/* The `this` of a constructor that was not inlined. */
static void see_call(struct reading *reading, uint64_t callee, const struct evidence *evidence)
{
    struct hl_scopes scopes;
    Dwarf_Die self;
    if (follows_block(reading) && hl_scopes_find(reading->info, callee, &scopes) &&
        hl_find_mutable_self(&scopes.entries[0], &self))
        add_type(reading, hl_layout_of_value(reading->info, &self), true, evidence);
}

static void see_return(struct reading *reading, const struct hl_sighting *sighting)
{
    Dwarf_Die *function = &reading->body->function;
    const struct hl_type *type = hl_layout_of_value(reading->info, function);
    bool is_second = sighting->where != reading->body->architecture->result;
    bool is_known = reading->returned.root != HL_ROOT_NONE;
    /* Whatever was last in the result register stays there, even in a function that has none. */
    if (!dwarf_hasattr_integrate(function, DW_AT_type) ||
        (is_second && (!type || type->size != PAIR_SIZE)) ||
        (is_known &&
         (sighting->offset != 0 || reading->returned.offset == reading->incoming.offset)) ||
        (sighting->offset != 0 && !follows_block(reading)) ||
        (reading->incoming.is_container && reading->incoming.root == HL_ROOT_ARGUMENT))
        return;
    bool is_vague =
        sighting->offset == HL_SOMEWHERE_INSIDE || reading->incoming.offset == HL_SOMEWHERE_INSIDE;
    reading->returned = (struct hl_handover){
        HL_ROOT_RESULT, (unsigned)sighting->where, steps_from(reading, 0),
        is_vague ? HL_SOMEWHERE_INSIDE : reading->incoming.offset + sighting->offset,
        reading->incoming.is_container};
}

static void see(struct reading *reading, const struct hl_sighting *sighting, uint64_t header)
{
    struct evidence evidence = {0, sighting->offset, reading->incoming.is_container,
                                sighting->is_early};
    bool is_start = sighting->offset == 0 || (sighting->offset == header && follows_block(reading));
    if (sighting->kind == HL_SIGHTING_STORED) {
        see_store(reading, sighting, &evidence);
    } else if (sighting->kind == HL_SIGHTING_RETURNED) {
        see_return(reading, sighting);
        if (is_start && follows_block(reading) && reading->returned.root != HL_ROOT_NONE)
            add_type(reading, hl_layout_of_value(reading->info, &reading->body->function), false,
                     &evidence);
    } else if (is_start && sighting->kind == HL_SIGHTING_PASSED) {
        see_call(reading, sighting->instruction->outline.target, &evidence);
    } else if (is_start) {
        struct hl_path path = {HL_ROOT_LOCAL, .variable = sighting->local->variable,
                               .function = hl_entry_key(&sighting->local->function),
                               .steps = steps_from(reading, sighting->where)};
        take_variable(reading, &path, &evidence);
    }
    reading->paths.count = is_start ? reading->paths.count : 0;
    take_paths(reading, &evidence);
}

static void follow(struct reading *reading, struct hl_block_place start)
{
    struct hl_sightings sightings = {0};
    hl_follow_block(reading->body, reading->return_address, start, &sightings);
    for (size_t i = 0; i < sightings.all.count; i++)
        see(reading, &sightings.all.items[i], sightings.header);
    hl_array_free(&sightings.all);
}

/* The callee stored the pointer through an argument, which may lead to a temporary. */
static void take_argument(struct reading *reading, size_t level)
{
    const struct hl_handover *incoming = &reading->incoming;
    struct hl_memory_operand argument = {.base = (uint8_t)incoming->base, .index = HL_NO_REGISTER};
    struct hl_steps steps = {.count = incoming->steps.count - 1,
                             .indexed = incoming->steps.indexed >> 1};
    memcpy(steps.offsets, incoming->steps.offsets + 1, steps.count * sizeof(*steps.offsets));
    hl_origins_of_operand(reading->body, reading->call, &argument, steps, &reading->paths);

    struct hl_block_place slot = {0};
    for (size_t i = 0; i < reading->paths.count; i++) {
        const struct hl_path *path = &reading->paths.items[i];
        if (path->root == HL_ROOT_STACK && path->steps.count == 1 && !path->steps.indexed)
            slot = (struct hl_block_place){path->base, true, path->steps.offsets[0]};
    }
    take_paths(reading, &(struct evidence){level, 0, incoming->is_container, true});
    if (slot.is_on_stack)
        follow(reading, slot);
}

static bool find_self(struct reading *reading, struct hl_receiver *method, Dwarf_Die *self,
                      uint64_t offset)
{
    struct hl_path declared = {HL_ROOT_LOCAL, .steps = {{offset}, 1}};
    hl_origins_of_self(reading->body, reading->call, self, offset, &reading->paths);
    if (reading->paths.count == 0 && method->role.is_constructor &&
        hl_find_constructed_variable(reading->info, &reading->scopes, &method->frame.entry, self,
                                     &declared.variable) &&
        !hl_array_push(&reading->paths, declared))
        hl_debug_info_out_of_memory(reading->info);
    return reading->paths.count > 0;
}

/* The outermost library function that knows its object, before the program's code at `end`. */
static void take_inlined_container(struct reading *reading, size_t end)
{
    for (size_t level = end; level-- > 0;) {
        struct hl_receiver *receiver = &reading->receipt->receivers[level];
        Dwarf_Die self;
        if (receiver->role.is_library && hl_find_mutable_self(&receiver->frame.entry, &self) &&
            find_self(reading, receiver, &self, 0)) {
            take_paths(reading, &(struct evidence){end, 0, true, true});
            return;
        }
    }
}

/* An object that lives in registers is never stored to, and gcc does not say which they are. */
static void take_constructed_object(struct reading *reading, size_t level)
{
    struct hl_receiver *receiver = &reading->receipt->receivers[level];
    Dwarf_Die self;
    if ((!receiver->role.is_constructor && !receiver->role.is_array_method) ||
        !hl_find_mutable_self(&receiver->frame.entry, &self))
        return;
    const struct hl_type *class =
        hl_layout_pointed_to(reading->info, hl_layout_of_value(reading->info, &self));
    const struct hl_member *pointer = class ? hl_type_sole_pointer(class) : NULL;
    if (pointer && find_self(reading, receiver, &self, pointer->offset))
        take_paths(reading, &(struct evidence){level, .is_early = true});
}

static bool has_holder(const struct hl_receipt *receipt)
{
    for (size_t i = 0; i < receipt->count; i++) {
        if (receipt->receivers[i].variable.name || receipt->receivers[i].member.name)
            return true;
    }
    return false;
}

static void conclude(struct reading *reading)
{
    struct hl_receipt *receipt = reading->receipt;
    receipt->onward = reading->returned.root != HL_ROOT_NONE ? reading->returned
                      : reading->stored.root != HL_ROOT_NONE ? reading->stored
                                                             : reading->in_returned_object;
    for (size_t level = 0; level < receipt->count; level++) {
        struct hl_receiver *receiver = &receipt->receivers[level];
        /* Inlined code has no return instruction to go by. */
        receiver->returns_block =
            receiver->role.returns_pointer && follows_block(reading) &&
            (level + 1 == receipt->count ? reading->returned.root != HL_ROOT_NONE
                                         : receiver->keeps || !receiver->member.name);
        receiver->hands_on |=
            receiver->returns_block || receipt->onward.root != HL_ROOT_NONE ||
            (receiver->role.is_array_method && receiver->member.is_in_own_container);
    }
}

void hl_receive(struct hl_body *body, uint64_t return_address, struct hl_handover incoming,
                struct hl_receipt *receipt)
{
    struct reading reading = {body,           body->info,
                              receipt,        hl_body_call_before(body, return_address),
                              return_address, incoming};
    hl_scopes_find(body->info, return_address - 1, &reading.scopes);
    if (reading.call && hl_starts_with(hl_body_callee(body, reading.call), "posix_memalign"))
        reading.incoming = hl_through_argument(body->architecture->arguments[0], false);
    size_t program = 0;
    bool has_library = false;
    for (; program < receipt->count; program++) {
        const struct hl_role *role = &receipt->receivers[program].role;
        if (!role->is_library && (has_library || !role->is_named_like_allocator))
            break;
        has_library |= role->is_library;
    }

    if (reading.call && has_library)
        take_inlined_container(&reading, program);
    if (reading.incoming.root == HL_ROOT_RESULT)
        follow(&reading, (struct hl_block_place){reading.incoming.base});
    else if (reading.incoming.root == HL_ROOT_ARGUMENT && reading.call)
        take_argument(&reading, has_library ? program : 0);
    if (reading.call && !has_library && program < receipt->count && !has_holder(receipt) &&
        reading.incoming.root == HL_ROOT_RESULT && follows_block(&reading) &&
        reading.returned.root == HL_ROOT_NONE)
        take_constructed_object(&reading, program);
    conclude(&reading);
    hl_array_free(&reading.paths);
}

bool hl_library_handover(struct hl_debug_info *info, const struct hl_architecture *architecture,
                         Dwarf_Die *function, struct hl_handover *onward)
{
    const struct hl_type *returned = hl_layout_of_value(info, function);
    Dwarf_Die self;
    if (returned && hl_type_is_container(returned))
        *onward = hl_through_argument(architecture->result_address, true);
    else if (hl_find_mutable_self(function, &self))
        *onward = hl_through_argument(hl_self_register(function, &self, architecture->arguments[0]),
                                      true);
    else
        return false;
    return true;
}
