#include "perfdata/events.h"

#include "perfdata/event_names.h"

enum { NEARBY_ID_RANGE = 1 << 18 };

uint32_t hl_events_search_id(const struct hl_recorded_events *events, uint64_t id)
{
    const uint32_t *event = events->by_id.count > 0 ? hl_map_find(&events->by_id, &id) : NULL;
    if (event)
        return *event;
    /* Recorders leave the ID at zero in the records that they make up themselves. */
    return id == 0 && events->count > 0 ? 0 : HL_NO_EVENT;
}

uint32_t hl_event_of_record(const struct hl_recorded_events *events, const struct hl_record *record,
                            struct hl_sample_id *id)
{
    *id = HL_NO_SAMPLE_ID;
    if (events->count == 0 || record->type >= HL_RECORD_FIRST_TOOL_TYPE)
        return HL_NO_EVENT;

    uint32_t event = 0;
    size_t from_end = events->items[0].layout.trailer_id;
    if (events->count > 1 && from_end > 0 && from_end + HL_RECORD_HEADER_SIZE <= record->size)
        event = hl_events_find_id(
            events, hl_load_u64(record->bytes + record->size - from_end, record->swapped));
    if (event != HL_NO_EVENT)
        hl_sample_id_parse(&events->items[event].layout, record, id);
    return event;
}

static const char *derive_name(struct hl_arena *arena, const struct hl_perf_attr *attr)
{
    struct hl_buffer text = {0};
    hl_add_derived_event_name(&text, attr);
    const char *name = text.failed ? NULL : hl_arena_string(arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return name;
}

struct hl_recorded_event *hl_events_add(struct hl_recorded_events *events,
                                        const struct hl_perf_attr *attr, const char *name,
                                        bool swapped, struct hl_error *error)
{
    if (events->count == HL_RECORDED_EVENT_LIMIT) {
        hl_error_set(error, HL_ERROR_LIMIT, HL_NO_POSITION,
                     "there are more events than the limit of %d", HL_RECORDED_EVENT_LIMIT);
        return NULL;
    }
    struct hl_recorded_event event = {
        .name = name ? hl_arena_string(&events->arena, name) : derive_name(&events->arena, attr),
        .name_is_derived = !name,
        .attr = *attr,
        .layout = hl_sample_layout_of(attr, swapped),
        .leader = (uint32_t)events->count,
    };
    if (!event.name || !hl_array_push(events, event)) {
        hl_error_set_memory(error);
        return NULL;
    }
    return &events->items[events->count - 1];
}

static bool add_nearby_id(struct hl_recorded_events *events, uint32_t event, uint64_t id)
{
    uint64_t distance = id - events->first_id;
    if (distance >= NEARBY_ID_RANGE)
        return true;
    while (events->by_nearby_id.count <= distance)
        if (!hl_array_push(&events->by_nearby_id, HL_NO_EVENT))
            return false;
    events->by_nearby_id.items[distance] = event;
    return true;
}

bool hl_events_add_id(struct hl_recorded_events *events, uint32_t event, uint64_t id,
                      struct hl_error *error)
{
    if (events->id_count == HL_RECORDED_ID_LIMIT)
        return hl_fail(error, HL_ERROR_LIMIT, "there are more event IDs than the limit of %d",
                       HL_RECORDED_ID_LIMIT);
    if (events->id_count++ == 0) {
        events->by_id = hl_map_make(1, sizeof(uint32_t));
        events->first_id = id;
    }
    uint32_t *owner = hl_map_insert(&events->by_id, &id, NULL);
    if (!owner || !add_nearby_id(events, event, id) ||
        !hl_array_push(&events->items[event].ids, id))
        return hl_fail_memory(error);
    *owner = event;
    return true;
}

void hl_events_free(struct hl_recorded_events *events)
{
    for (size_t index = 0; index < events->count; index++)
        hl_array_free(&events->items[index].ids);
    hl_array_free(events);
    hl_array_free(&events->by_nearby_id);
    hl_map_free(&events->by_id);
    hl_arena_free(&events->arena);
    *events = (struct hl_recorded_events){0};
}
