#include "symbols/allocation/site.h"

#include "base/runtime_libraries.h"
#include "base/text.h"
#include "symbols/allocation/receiver.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/scopes.h"

/* Whose code a frame is. The site is the first of the highest kind. */
enum owner { LIBRARY, ALLOCATOR, PROGRAM };

struct search {
    struct hl_allocation_site site;
    enum owner owner;
    bool result_is_block; /* the frame in hand gets the block back from its call */
};

static bool is_runtime_library(const struct hl_object *object)
{
    static const char *const names[] = {HL_RUNTIME_LIBRARIES, NULL};
    return hl_starts_with_any(hl_base_name(object->identity.path), names);
}

static bool is_named_like_an_allocator(const char *function)
{
    static const char *const others[] = {"operator new", "memalign", "mmap", NULL};
    return function && (strcasestr(function, "alloc") || hl_starts_with_any(function, others));
}

/* With no return type to go by, only such names as xmalloc and g_realloc are safe. */
static bool is_named_like_malloc(const char *function)
{
    return function && (hl_ends_with(function, "malloc") || hl_ends_with(function, "calloc") ||
                        hl_ends_with(function, "realloc") || strcmp(function, "g_malloc0") == 0);
}

static void consider(struct search *search, size_t index, const struct hl_source_frame *frame,
                     enum owner owner)
{
    if (search->owner == PROGRAM || owner < search->owner)
        return;
    search->owner = owner;
    search->site.frame = index;
    search->site.place = *frame;
}

static void read_symbol(struct search *search, size_t index, const struct hl_return_address *call)
{
    struct hl_object *object = call->object;
    struct hl_source_frame frame = {0};
    if (object)
        frame.function = hl_object_function(object, call->address - 1);
    if ((object && is_runtime_library(object)) || hl_is_standard_library(&frame))
        consider(search, index, &frame, LIBRARY);
    else
        consider(search, index, &frame, is_named_like_malloc(frame.function) ? ALLOCATOR : PROGRAM);
    search->result_is_block &= is_named_like_an_allocator(frame.function);
}

static bool is_untyped_allocator(struct hl_debug_info *info, struct hl_scope_frame *frame)
{
    return is_named_like_an_allocator(dwarf_diename(&frame->entry)) &&
           hl_layout_is_void_pointer(hl_layout_of_value(info, &frame->entry));
}

/* allocator<T>::allocate returns T *, wherever the container then keeps it. */
static bool read_container_type(struct search *search, struct hl_debug_info *info,
                                struct hl_scope_frame *frames, size_t count)
{
    size_t i = 0;
    while (i < count && is_untyped_allocator(info, &frames[i]))
        i++;
    const char *name = i < count ? dwarf_diename(&frames[i].entry) : NULL;
    if (!name || strcmp(name, "allocate") != 0)
        return false;
    const struct hl_type *pointer = hl_layout_of_value(info, &frames[i].entry);
    hl_site_types_add(&search->site.types,
                      (struct hl_site_type){hl_layout_pointed_to(info, pointer)});
    return true;
}

static bool read_dwarf(struct search *search, size_t index, struct hl_debug_info *info,
                       uint64_t return_address)
{
    struct hl_scope_frame frames[HL_DEEPEST_ENTRY];
    size_t count = hl_scopes_frames(info, return_address - 1, frames);
    for (size_t i = 0; i < count; i++) {
        enum owner owner = is_untyped_allocator(info, &frames[i]) ? ALLOCATOR : PROGRAM;
        consider(search, index, &frames[i].source,
                 hl_is_standard_library(&frames[i].source) ? LIBRARY : owner);
    }
    if (count == 0 || !search->result_is_block)
        return count > 0;

    struct hl_site_types *types = &search->site.types;
    if (read_container_type(search, info, frames, count)) {
        search->result_is_block = false;
    } else if (is_untyped_allocator(info, &frames[count - 1])) {
        /* One that keeps a header in the block hands out only what follows it. */
        hl_find_receivers(info, return_address, types);
        search->result_is_block = types->count == 0;
        types->count = 0;
    } else {
        hl_find_receivers(info, return_address, types);
        search->result_is_block = false;
    }
    return true;
}

struct hl_allocation_site hl_allocation_site_of(const struct hl_return_address *stack, size_t depth)
{
    struct search search = {.result_is_block = true};
    for (size_t i = 0; i < depth && search.owner != PROGRAM; i++) {
        struct hl_object *object = stack[i].object;
        struct hl_debug_info *info =
            object && !is_runtime_library(object) ? hl_debug_info_lock(object) : NULL;
        bool described = info && read_dwarf(&search, i, info, stack[i].address);
        if (info)
            hl_debug_info_unlock(info);
        if (!described)
            read_symbol(&search, i, &stack[i]);
    }
    return search.site;
}

static bool fits(const struct hl_site_type *candidate, uint64_t size)
{
    const struct hl_type *type = candidate->type;
    if (size < candidate->header || size - candidate->header < type->size)
        return false;
    size -= candidate->header;
    if (size == type->size || type->open_ended)
        return true;
    return !candidate->single && size % type->size == 0;
}

struct hl_site_type hl_site_type_for(const struct hl_site_types *types, uint64_t size)
{
    /* The smaller ones are its first member, its base class, or its bytes. */
    const struct hl_site_type *largest = NULL;
    for (size_t i = 0; i < types->count; i++) {
        const struct hl_site_type *candidate = &types->items[i];
        if (!largest || candidate->type->size > largest->type->size)
            largest = candidate;
    }
    return largest && fits(largest, size) ? *largest : (struct hl_site_type){0};
}
