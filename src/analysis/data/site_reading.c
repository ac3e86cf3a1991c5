#include "analysis/data/site_reading.h"

struct stack {
    struct hl_return_address frames[HL_SITE_MOST_FRAMES];
    const struct hl_mapping *mappings[HL_SITE_MOST_FRAMES];
};

static void locate_frames(const struct hl_session *session, const struct hl_site *site,
                          struct stack *stack)
{
    uint32_t moment =
        hl_history_moment(session->history, (struct hl_instant){site->time, UINT64_MAX}).moment;
    const struct hl_space *space =
        hl_history_thread(session->history, site->pid, site->pid, moment).space;
    for (size_t at = 0; at < site->frame_count; at++) {
        const struct hl_mapping *mapping = stack->mappings[at] =
            hl_space_find(space, site->frames[at], moment).mapping;
        struct hl_return_address *frame = &stack->frames[at];
        frame->object = mapping ? hl_session_object(session, mapping->backing) : NULL;
        if (frame->object &&
            !hl_object_address(frame->object, hl_mapping_position(mapping, site->frames[at]),
                               &frame->address))
            frame->object = NULL;
    }
}

static struct hl_code_place place_of(const struct hl_site *site, const struct stack *stack,
                                     const struct hl_site_frame *found)
{
    const struct hl_return_address *call = &stack->frames[found->frame];
    const struct hl_mapping *mapping = stack->mappings[found->frame];
    struct hl_code_place place = {found->source};
    if (place.frame.where.file)
        return place;
    const struct hl_symbol *symbol =
        call->object ? hl_object_symbol(call->object, call->address - 1) : NULL;
    if (place.frame.function && symbol) {
        place.name = place.frame.function;
        place.offset = call->address - symbol->address;
    } else if (mapping) {
        place.name = mapping->backing->name;
        place.offset = hl_mapping_position(mapping, site->frames[found->frame]);
    }
    return place;
}

static void read_view(const struct hl_site *recorded, const struct stack *stack,
                      const struct hl_site_view *view, struct hl_site_reading *reading)
{
    struct hl_source_site *site = &reading->site;
    site->holder = view->holder;
    site->container = view->container;
    site->function = place_of(recorded, stack, &view->function);
    site->has_caller = view->has_caller;
    if (view->has_caller)
        site->caller = place_of(recorded, stack, &view->caller);
    reading->last_frame = view->caller.frame;
}

/* Blocks of several sizes are arrays, if their sum is one. */
static void find_usual_type(const struct hl_site *recorded, const struct hl_site_types *types,
                            struct hl_source_site *site)
{
    if (recorded->count == 0)
        return;
    uint64_t mean = recorded->bytes / recorded->count;
    struct hl_site_type found =
        hl_site_type_for(types, recorded->bytes % recorded->count == 0 ? mean : recorded->bytes);
    site->type = found.type;
    site->is_array =
        found.type && !found.type->open_ended && mean > found.header + found.type->size;
}

bool hl_read_site(const struct hl_session *session, struct hl_site_reader *reader,
                  const struct hl_site *recorded, struct hl_stack_reading *reading)
{
    struct stack stack = {0};
    struct hl_source_site *site = &reading->inner.site;
    *reading = (struct hl_stack_reading){.inner.site.kind = recorded->kind};
    locate_frames(session, recorded, &stack);
    if (recorded->kind == HL_SITE_THREAD_LOCAL || recorded->kind == HL_SITE_ALLOCATOR) {
        site->module = stack.frames[0].object;
        site->function.name = stack.mappings[0] ? stack.mappings[0]->backing->name : NULL;
    }
    reading->outer = reading->inner;
    if (recorded->frame_count == 0 ||
        (recorded->kind != HL_SITE_HEAP && recorded->kind != HL_SITE_MAPPING))
        return true;

    struct hl_allocation_site found;
    uint64_t mean = recorded->count ? recorded->bytes / recorded->count : 0;
    if (!hl_allocation_site_of(reader, stack.frames, recorded->frame_count, mean, &found))
        return false;
    reading->types = found.types;
    site->frame = found.place.source;
    find_usual_type(recorded, &found.types, site);
    reading->outer = reading->inner;
    read_view(recorded, &stack, &found.view, &reading->inner);
    read_view(recorded, &stack, &found.outer_view, &reading->outer);
    return true;
}
