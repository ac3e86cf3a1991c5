/* The events of a recording, and which of them a record belongs to. A zeroed list is empty. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "sample/layout.h"

#define HL_NO_EVENT UINT32_MAX

enum { HL_RECORDED_EVENT_LIMIT = 1 << 16, HL_RECORDED_ID_LIMIT = 1 << 22 };

struct hl_recorded_event {
    const char *name; /* never NULL in a recording that was read */
    struct hl_perf_attr attr;
    struct hl_sample_layout layout;
    HL_ARRAY(uint64_t) ids; /* one for each CPU or thread that it was opened on */
    uint32_t leader;        /* its own index unless it is in a group */
    const char *group_name; /* on a leader; may be NULL */
    bool name_is_derived;   /* from the attribute, since the file has none */
    bool is_spe_trace;      /* its samples are made from packets: see perfdata/spe/trace.h */
    uint64_t lost_samples;
};

struct hl_recorded_events {
    struct hl_recorded_event *items;
    size_t count;
    size_t capacity;
    size_t id_count;
    struct hl_map by_id;
    /* The kernel hands IDs out in sequence, so nearly always a small table covers them. */
    uint64_t first_id;
    HL_ARRAY(uint32_t) by_nearby_id;
    struct hl_arena arena;
};

/* The index of the event with that ID, or HL_NO_EVENT. */
uint32_t hl_events_search_id(const struct hl_recorded_events *events, uint64_t id);

static inline uint32_t hl_events_find_id(const struct hl_recorded_events *events, uint64_t id)
{
    if (HL_LIKELY(id - events->first_id < events->by_nearby_id.count))
        return events->by_nearby_id.items[id - events->first_id];
    return hl_events_search_id(events, id);
}

/* The index of a SAMPLE record's event, or HL_NO_EVENT. */
static HL_ALWAYS_INLINE uint32_t hl_event_of_sample(const struct hl_recorded_events *events,
                                                    const struct hl_record *record)
{
    if (events->count <= 1)
        return events->count == 1 ? 0 : HL_NO_EVENT;
    /* All events of a recording keep the ID in the same place. */
    size_t offset = events->items[0].layout.id;
    if (HL_UNLIKELY(offset == 0 || offset + sizeof(uint64_t) > record->size))
        return HL_NO_EVENT;
    return hl_events_find_id(events, hl_load_u64(record->bytes + offset, record->swapped));
}

/*
 * The trailer of any other record, or HL_NO_SAMPLE_ID if it has none. Returns the index of its
 * event, or HL_NO_EVENT.
 */
uint32_t hl_event_of_record(const struct hl_recorded_events *events, const struct hl_record *record,
                            struct hl_sample_id *id);

/* For building. `name` may be NULL, and is copied. Adding moves the events. */
struct hl_recorded_event *hl_events_add(struct hl_recorded_events *events,
                                        const struct hl_perf_attr *attr, const char *name,
                                        bool swapped, struct hl_error *error);
bool hl_events_add_id(struct hl_recorded_events *events, uint32_t event, uint64_t id,
                      struct hl_error *error);

void hl_events_free(struct hl_recorded_events *events);
