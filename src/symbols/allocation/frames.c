#include "symbols/allocation/frames.h"

#include "base/text.h"
#include "symbols/source.h"

enum { KEY_WORDS = 5 + HL_MOST_STEPS, MOST_KEPT_INSTRUCTIONS = 50000 };

struct request {
    struct hl_receipt_cache *reader;
    struct hl_object *object;
    const struct hl_architecture *architecture; /* may be NULL */
    uint64_t return_address;
    struct hl_handover incoming;
};

struct hl_receipt_cache hl_receipt_cache_make(void)
{
    return (struct hl_receipt_cache){hl_map_make(KEY_WORDS, sizeof(struct hl_site_frame_reading *)),
                                     hl_map_make(1, sizeof(struct hl_body))};
}

static void forget_bodies(struct hl_receipt_cache *reader)
{
    for (size_t i = 0; i < reader->bodies.count; i++)
        hl_body_free(hl_map_value_at(&reader->bodies, i));
    hl_map_free(&reader->bodies);
    reader->instruction_count = 0;
}

void hl_receipt_cache_free(struct hl_receipt_cache *reader)
{
    forget_bodies(reader);
    hl_map_free(&reader->receipts);
    hl_arena_free(&reader->arena);
}

static struct hl_body *body_of(struct hl_receipt_cache *reader, struct hl_debug_info *info,
                               Dwarf_Die *function)
{
    uint64_t key = hl_entry_key(function);
    struct hl_body *body = hl_map_find(&reader->bodies, &key);
    if (body)
        return body;
    if (reader->instruction_count > MOST_KEPT_INSTRUCTIONS)
        forget_bodies(reader);
    body = hl_map_insert(&reader->bodies, &key, NULL);
    if (body) {
        hl_body_read(body, info, function);
        reader->instruction_count += body->graph.instruction_count;
    }
    return body;
}

static bool is_block_itself(const struct hl_handover *handover)
{
    return handover->root == HL_ROOT_RESULT && handover->steps.count == 1;
}

static bool read_symbol(const struct request *request, struct hl_receipt *receipt)
{
    static const char *const strings[] = {"std::__cxx11::basic_string<", "std::__1::basic_string<",
                                          NULL};
    struct hl_receiver *receiver = hl_arena_alloc(&request->reader->arena, 1, sizeof(*receiver));
    if (!receiver)
        return false;
    struct hl_object *object = request->object;
    const char *name = object ? hl_object_function(object, request->return_address - 1) : NULL;
    receiver->frame.source.function = name;
    receiver->role = hl_role_of_name(name);
    receiver->role.is_library |= object && hl_object_is_runtime_library(object);
    *receipt = (struct hl_receipt){receiver, 1};

    bool copies_text = name && (hl_ends_with(name, "strdup") || hl_ends_with(name, "strndup"));
    if (hl_starts_with_any(name, strings) && request->architecture)
        receipt->onward = hl_through_argument(request->architecture->arguments[0], true);
    else if ((receiver->role.is_named_like_allocator || copies_text) &&
             is_block_itself(&request->incoming))
        receipt->onward = request->incoming;
    receiver->returns_block = is_block_itself(&receipt->onward);
    receiver->hands_on = receiver->returns_block || receiver->role.is_constructor;
    return true;
}

static void read_code(const struct request *request, struct hl_debug_info *info,
                      struct hl_receipt *receipt)
{
    struct hl_receiver *outermost = &receipt->receivers[receipt->count - 1];
    Dwarf_Die *function = &outermost->frame.entry;
    bool is_all_library = true;
    for (size_t i = 0; i < receipt->count; i++)
        is_all_library &= receipt->receivers[i].role.is_library;
    if (is_all_library &&
        hl_library_handover(info, request->architecture, function, &receipt->onward))
        return;
    if (request->incoming.root == HL_ROOT_NONE && !receipt->receivers[0].role.is_library)
        return;
    struct hl_body *body = body_of(request->reader, info, function);
    if (body)
        hl_receive(body, request->return_address, request->incoming, receipt);

    /* An allocator returns its block, even where the way there cannot be followed. */
    bool is_allocator = outermost->role.is_allocator ||
                        (outermost->role.is_library && outermost->role.is_named_like_allocator);
    outermost->returns_block |= outermost->role.is_allocator && outermost->keeps;
    if (is_allocator && receipt->onward.root == HL_ROOT_NONE && receipt->types.count == 0 &&
        is_block_itself(&request->incoming)) {
        receipt->onward = request->incoming;
        outermost->hands_on = outermost->returns_block = true;
    }
}

static bool read_dwarf(const struct request *request, struct hl_debug_info *info,
                       struct hl_site_frame_reading *reading)
{
    struct hl_scope_frame frames[HL_DEEPEST_ENTRY];
    size_t count = hl_scopes_frames(info, request->return_address - 1, frames);
    struct hl_receiver *receivers =
        count > 0 ? hl_arena_alloc(&request->reader->arena, count, sizeof(*receivers)) : NULL;
    if (!receivers)
        return false;
    bool may_request = true;
    for (size_t i = 0; i < count; i++) {
        receivers[i] = (struct hl_receiver){frames[i], hl_role_of(info, &frames[i])};
        if (may_request && !reading->requested.type)
            reading->requested = hl_requested_type_of(info, &frames[i], i + 1 < count);
        may_request &= receivers[i].role.is_library || receivers[i].role.is_allocator;
    }
    if (!reading->requested.type)
        reading->requested.type =
            hl_noted_type(info, &frames[count - 1].entry, request->return_address);
    reading->receipt = (struct hl_receipt){receivers, count};
    if (request->architecture)
        read_code(request, info, &reading->receipt);
    return true;
}

static const struct hl_site_frame_reading *read_new(const struct request *request)
{
    struct hl_site_frame_reading *reading =
        hl_arena_alloc(&request->reader->arena, 1, sizeof(*reading));
    struct hl_object *object = request->object;
    struct hl_debug_info *info = reading && object && !hl_object_is_runtime_library(object)
                                     ? hl_debug_info_lock(object)
                                     : NULL;
    bool is_described = info && read_dwarf(request, info, reading);
    if (info)
        hl_debug_info_unlock(info);
    return is_described || (reading && read_symbol(request, &reading->receipt)) ? reading : NULL;
}

const struct hl_site_frame_reading *hl_read_site_frame(struct hl_receipt_cache *reader,
                                                       struct hl_object *object,
                                                       uint64_t return_address,
                                                       const struct hl_handover *incoming)
{
    struct request request = {reader, object, .return_address = return_address};
    if (object) {
        hl_object_load(object);
        request.architecture = hl_architecture_of(object->binary.header.e_machine);
    }
    struct hl_handover as_result = {
        HL_ROOT_RESULT, request.architecture ? request.architecture->result : 0, {.count = 1}};
    request.incoming = incoming ? *incoming : as_result;

    const struct hl_handover *how = &request.incoming;
    uint64_t key[KEY_WORDS] = {
        (uintptr_t)object,
        return_address,
        how->offset,
        (uint64_t)how->base << 32 | how->root << 1 | how->is_container,
        (uint64_t)how->steps.indexed << 32 | how->steps.count,
    };
    memcpy(key + KEY_WORDS - HL_MOST_STEPS, how->steps.offsets, sizeof(how->steps.offsets));
    const struct hl_site_frame_reading **known = hl_map_insert(&reader->receipts, key, NULL);
    if (known && !*known)
        *known = read_new(&request);
    return known ? *known : NULL;
}
