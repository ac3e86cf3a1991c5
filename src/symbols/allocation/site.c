#include "symbols/allocation/site.h"

#include "base/text.h"
#include "symbols/allocation/frames.h"

/* A function that keeps a smaller block and returns it too has listed an object, not made a pool.
 */
enum { SMALLEST_POOL = 1024 };

struct hl_site_reader {
    struct hl_receipt_cache frames;
    struct hl_map tables; /* from a name and a bucket to hl_hash_table_types */
};

/* A function of the stack, inlined or not. */
struct level {
    const struct hl_receiver *receiver;
    size_t frame;
    bool is_pool;
};

/* Frames are read only as far as they are needed. */
struct climb {
    struct hl_site_reader *reader;
    const struct hl_return_address *stack;
    size_t depth, frames_read;
    uint64_t size;
    HL_ARRAY(struct level) levels;
    struct hl_handover handover;
    struct hl_site_types types;
    bool has_final_types;
    const struct hl_type *bucket;
    struct hl_object *bucket_object;
    bool failed;
};

struct hl_site_reader *hl_site_reader_new(void)
{
    struct hl_site_reader *reader = malloc(sizeof(*reader));
    if (reader)
        *reader = (struct hl_site_reader){hl_receipt_cache_make(),
                                          hl_map_make(2, sizeof(const struct hl_type *))};
    return reader;
}

void hl_site_reader_free(struct hl_site_reader *reader)
{
    if (!reader)
        return;
    hl_receipt_cache_free(&reader->frames);
    hl_map_free(&reader->tables);
    free(reader);
}

static bool returns_bytes(const struct hl_receiver *receiver)
{
    return receiver->returns_block &&
           (!receiver->role.pointee || receiver->role.pointee->size == 1);
}

static bool is_one_record(const struct hl_type *type, uint64_t size)
{
    return type && type->kind == HL_TYPE_RECORD && (type->size == size || type->open_ended);
}

/* A compiler that notes the type of `new T[n]` says nothing of the count before the elements. */
static uint8_t header_before(const struct hl_site_types *seen, const struct hl_type *type)
{
    for (size_t i = 0; i < seen->count; i++) {
        if (seen->items[i].type == type)
            return seen->items[i].header;
    }
    return 0;
}

static void gather_types(struct climb *climb, const struct hl_site_frame_reading *reading)
{
    const struct hl_receipt *receipt = &reading->receipt;
    const struct hl_receiver *outermost = &receipt->receivers[receipt->count - 1];
    if (reading->requested.type) {
        climb->types = (struct hl_site_types){0};
        climb->bucket = reading->requested.is_bucket ? reading->requested.type : NULL;
        climb->bucket_object = climb->stack[climb->frames_read].object;
        const struct hl_type *type = climb->bucket ? NULL : reading->requested.type;
        hl_site_types_add(&climb->types, (struct hl_site_type){
                                             type, .header = header_before(&receipt->types, type)});
        climb->has_final_types = true;
    } else if (returns_bytes(outermost) && receipt->onward.offset != climb->handover.offset) {
        /* An allocator that keeps a header in the block hands out only what follows it. */
        climb->types.count = 0;
    } else {
        for (size_t i = 0; i < receipt->types.count; i++)
            hl_site_types_add(&climb->types, receipt->types.items[i]);
        struct hl_site_type found = hl_site_type_for(&climb->types, climb->size);
        bool is_typed = found.type && found.type->size > 1;
        bool is_lost = receipt->onward.root == HL_ROOT_NONE && !outermost->role.is_library;
        climb->has_final_types =
            is_lost ||
            (is_typed && !outermost->role.is_library &&
             (found.type->size == climb->size - found.header || !outermost->returns_block));
    }
}

static void read_next_frame(struct climb *climb)
{
    const struct hl_return_address *call = &climb->stack[climb->frames_read];
    const struct hl_site_frame_reading *reading =
        hl_read_site_frame(&climb->reader->frames, call->object, call->address,
                           climb->frames_read ? &climb->handover : NULL);
    climb->failed = !reading || !hl_array_reserve(&climb->levels, reading->receipt.count);
    if (climb->failed)
        return;
    if (!climb->has_final_types)
        gather_types(climb, reading);
    climb->handover = reading->receipt.onward;
    for (size_t i = 0; i < reading->receipt.count; i++) {
        const struct hl_receiver *receiver = &reading->receipt.receivers[i];
        bool is_pool = receiver->keeps && receiver->returns_block && climb->size >= SMALLEST_POOL;
        climb->levels.items[climb->levels.count++] =
            (struct level){receiver, climb->frames_read, is_pool};
        if (!is_pool)
            continue;
        /* Whoever happened to exhaust the pool says nothing of the rest of its block. */
        if (returns_bytes(receiver) && i + 1 < reading->receipt.count)
            climb->types.count = 0;
        climb->handover = (struct hl_handover){0};
        climb->has_final_types = true;
    }
    climb->frames_read++;
}

static bool has_level(struct climb *climb, size_t at)
{
    while (at >= climb->levels.count && climb->frames_read < climb->depth && !climb->failed)
        read_next_frame(climb);
    return at < climb->levels.count;
}

static const struct hl_receiver *receiver_at(const struct climb *climb, size_t at)
{
    return climb->levels.items[at].receiver;
}

static size_t find_place(struct climb *climb)
{
    size_t place = 0;
    for (size_t at = 0; has_level(climb, at); at++) {
        const struct hl_role *role = &receiver_at(climb, at)->role;
        if (!role->is_library && (!role->is_allocator || climb->levels.items[at].is_pool))
            return at;
        if (!role->is_library || receiver_at(climb, place)->role.is_library)
            place = at;
    }
    return place;
}

static bool calls_allocator_directly(const struct climb *climb, size_t at)
{
    return !receiver_at(climb, at)->member.container &&
           (at == 0 || receiver_at(climb, at - 1)->role.is_named_like_allocator);
}

/* It serves many callers, and does not know what for. */
static bool is_wrapper(const struct climb *climb, size_t at)
{
    const struct hl_receiver *receiver = receiver_at(climb, at);
    const struct hl_role *role = &receiver->role;
    const struct hl_type *held = hl_site_type_for(&climb->types, climb->size).type;
    if (role->is_array_method || returns_bytes(receiver))
        return true;
    if (receiver->returns_block) {
        bool is_other_type = role->pointee->kind == HL_TYPE_RECORD && !role->pointee->has_vtable &&
                             role->pointee->size > 0 && !role->pointee->open_ended &&
                             climb->size % role->pointee->size != 0;
        return is_other_type ||
               (!is_one_record(role->pointee, climb->size) &&
                (role->is_template || role->is_named_like_allocator || receiver->keeps));
    }
    if (role->is_constructor)
        return calls_allocator_directly(climb, at) && !is_one_record(held, climb->size);
    /* It hands the block on through an output parameter. */
    return role->is_named_like_allocator &&
           (!receiver->member.name || receiver->member.name[0] == '*');
}

/* By recursion, or because the compiler has split it in two. */
static bool is_same_function(const struct hl_receiver *one, const struct hl_receiver *other)
{
    const char *name = one->frame.source.function;
    return name && other->frame.source.function && strcmp(name, other->frame.source.function) == 0;
}

/* The next function of the program that gets the block from the one at `at`; or that one. */
static size_t caller_of(struct climb *climb, size_t at)
{
    if (!receiver_at(climb, at)->hands_on || climb->levels.items[at].is_pool)
        return at;
    for (size_t next = at + 1; has_level(climb, next); next++) {
        const struct hl_receiver *caller = receiver_at(climb, next);
        if (!caller->role.is_library && !is_same_function(caller, receiver_at(climb, at)))
            return next;
    }
    return at;
}

static size_t leave_wrappers(struct climb *climb, size_t at)
{
    for (size_t next; is_wrapper(climb, at) && (next = caller_of(climb, at)) != at;)
        at = next;
    return at;
}

static bool says_little(const char *name)
{
    static const char *const names[] = {
        "tmp", "temp",  "ptr", "new",    "ret",  "res",    "result", "mem",  "memory", "addr",
        "buf", "block", "val", "retval", "data", "buffer", "self",   "iter", "chunk",  "raw",
    };
    for (size_t i = 0; i < HL_COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return strlen(name) <= 2 || hl_starts_with(name, "new") || strcasestr(name, "pnew") == name;
}

/* A node is linked in at many places, so its variable names it best. An array has one home. */
static const struct hl_target *holder_at(const struct climb *climb, size_t at, bool may_be_local)
{
    const struct hl_receiver *receiver = receiver_at(climb, at);
    const struct hl_type *type = hl_site_type_for(&climb->types, climb->size).type;
    const char *local = may_be_local ? receiver->variable.name : NULL;
    if (local &&
        (!receiver->member.name || (!receiver->member.container &&
                                    (is_one_record(type, climb->size) || !says_little(local)))))
        return &receiver->variable;
    return receiver->member.name ? &receiver->member : NULL;
}

static struct hl_site_frame frame_at(const struct climb *climb, size_t at)
{
    return (struct hl_site_frame){climb->levels.items[at].frame,
                                  receiver_at(climb, at)->frame.source};
}

static struct hl_site_view view_from(const struct climb *climb, size_t place, size_t top)
{
    bool has_allocator = place > 0 && receiver_at(climb, place - 1)->role.is_allocator &&
                         !receiver_at(climb, place - 1)->role.is_library;
    size_t function = top == place && has_allocator ? place - 1 : place;
    struct hl_site_view view = {.function = frame_at(climb, function),
                                .caller = frame_at(climb, top),
                                .has_caller = top != function};
    /* A wrapper's own variable has the same name for every caller. */
    for (size_t at = top + 1; at-- > place && !view.holder;) {
        bool is_pool = climb->levels.items[at].is_pool;
        bool is_shared = !is_pool && is_wrapper(climb, at);
        if (is_shared && (receiver_at(climb, at)->returns_block ||
                          receiver_at(climb, at)->role.is_named_like_allocator))
            continue;
        const struct hl_target *holder = holder_at(climb, at, !is_shared && !is_pool);
        view.holder = holder ? holder->name : NULL;
        view.container = holder ? holder->container : NULL;
    }
    return view;
}

static bool describe_table(struct climb *climb, const struct hl_type *container)
{
    bool is_table = container && hl_starts_with(container->name, "Hash");
    const uint64_t key[] = {is_table ? (uintptr_t)container : 0, (uintptr_t)climb->bucket};
    const struct hl_type **known = hl_map_insert(&climb->reader->tables, key, NULL);
    struct hl_debug_info *info = known && !*known ? hl_debug_info_lock(climb->bucket_object) : NULL;
    if (info) {
        struct hl_arena *arena = &info->object->arena;
        const char *name = is_table ? container->name
                                    : hl_arena_format(arena, "RawTable<%s>", climb->bucket->name);
        /* A group is what SSE2 compares at once, or else a word. */
        uint64_t group_size = info->object->binary.header.e_machine == EM_X86_64 ? 16 : 8;
        *known = name ? hl_hash_table_types(name, climb->bucket, group_size, arena) : NULL;
        hl_debug_info_unlock(info);
    }
    climb->types.tables = known ? *known : NULL;
    return climb->types.tables != NULL;
}

bool hl_allocation_site_of(struct hl_site_reader *reader, const struct hl_return_address *stack,
                           size_t depth, uint64_t size, struct hl_allocation_site *site)
{
    struct climb climb = {reader, stack, depth, .size = size};
    size_t place = find_place(&climb);
    if (!climb.failed) {
        size_t top = leave_wrappers(&climb, place);
        size_t caller = caller_of(&climb, top);
        size_t outer = caller == top ? top : leave_wrappers(&climb, caller);
        *site = (struct hl_allocation_site){frame_at(&climb, place),
                                            .view = view_from(&climb, place, top),
                                            .outer_view = view_from(&climb, place, outer)};
        climb.failed |=
            climb.bucket && climb.bucket->size > 0 && !describe_table(&climb, site->view.container);
        site->types = climb.types;
    }
    hl_array_free(&climb.levels);
    return !climb.failed;
}
