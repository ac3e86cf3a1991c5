#include "analysis/footprint/footprints.h"

#include "analysis/footprint/inputs.h"
#include "analysis/keys/data.h"

struct state {
    struct hl_event_activity *events;
};

static enum hl_activity timer_activity(const struct hl_access *access)
{
    if (access->flags & HL_ACCESS_IN_FAULT)
        return HL_ACTIVITY_PAGE_FAULT;
    if (access->flags & HL_ACCESS_IN_TRACKER)
        return HL_ACTIVITY_TRACKER;
    if (access->address != 0)
        return HL_ACTIVITY_DATA;
    if (access->timer_outcome == HL_TIMER_IN_KERNEL)
        return HL_ACTIVITY_KERNEL;
    return access->timer_outcome == HL_TIMER_NO_ACCESS ||
                   access->timer_outcome == HL_TIMER_AFTER_JUMP
               ? HL_ACTIVITY_COMPUTING
               : HL_ACTIVITY_UNKNOWN;
}

static uint8_t page_shift_of(const struct hl_session *session, const struct hl_access *access)
{
    if (session->measures[access->event].kind != HL_MEASURE_TIME)
        return access->page_size ? (uint8_t)__builtin_ctzll(access->page_size) : 0;
    if (access->timer_flags & HL_TIMER_HUGE_PAGE)
        return session->pages.huge;
    return access->timer_flags & HL_TIMER_BASE_PAGE ? session->pages.base : 0;
}

static bool offer(struct hl_reservoir *reservoir, struct hl_resolver *resolver,
                  const struct hl_access *access, uint64_t hash)
{
    if (access->flags & HL_ACCESS_IN_TRACKER)
        return true;
    struct hl_memory_identity memory = hl_access_memory(access);
    uint64_t place = memory.position + (memory.owner << HL_PLACE_BITS);
    bool knows_code = access->code.mapping && !(access->flags & HL_ACCESS_IP_FOLLOWS);
    struct hl_kept_access kept = {
        .hash = hash,
        .sample =
            {
                .place = place,
                .time = access->time,
                .weight = HL_MIN(access->weight, UINT32_MAX),
                .block_start =
                    access->block.size ? place - (access->address - access->block.start) : 0,
                .block_size = access->block.size,
                .tid = access->tid,
                .cpu = access->cpu,
                .page_shift = page_shift_of(resolver->session, access),
                .is_store = hl_access_direction(access) & HL_OP_STORE,
                .is_object_only = access->flags & HL_ACCESS_OBJECT_ONLY,
            },
        .event = access->event,
        .data = hl_key_identity(hl_data_key.value_of(resolver, access)),
        .binary = knows_code ? access->code.mapping->backing : NULL,
        .code_position = hl_access_code_position(access),
        .type = access->identity.type,
        .offset = access->identity.offset,
        .width = access->identity.width,
        .source = access->source,
    };
    return hl_reservoir_add(reservoir, &kept);
}

static bool start(const struct hl_collector *collector, void *own)
{
    struct state *state = own;
    state->events = calloc(collector->scan->totals.event_count + 1, sizeof(*state->events));
    return state->events != NULL;
}

static bool add(const struct hl_collector *collector, void *own, const struct hl_batch *batch)
{
    const struct hl_measure *measures = collector->scan->session->measures;
    /* One serves all workers, so that memory does not grow with their number. */
    struct hl_reservoir *reservoir = &((struct hl_footprints *)collector)->reservoir;
    struct state *state = own;
    for (const struct hl_access *access = batch->accesses; access < batch->accesses + batch->count;
         access++) {
        enum hl_measure_kind kind = measures[access->event].kind;
        if (kind == HL_MEASURE_TIME) {
            enum hl_activity activity = timer_activity(access);
            state->events[access->event].samples[activity]++;
            if (activity != HL_ACTIVITY_DATA)
                continue;
            state->events[access->event].data_periods += access->period;
        } else if (kind != HL_MEASURE_ACCESSES || access->address == 0) {
            continue;
        }
        uint64_t hash = hl_reservoir_hash(access);
        if (hl_reservoir_takes(reservoir, hash) && !offer(reservoir, batch->resolver, access, hash))
            return false;
    }
    return true;
}

static bool merge(struct hl_collector *collector, void *own)
{
    struct hl_footprints *footprints = (struct hl_footprints *)collector;
    const struct state *state = own;
    for (size_t event = 0; event < collector->scan->totals.event_count; event++) {
        for (enum hl_activity activity = 0; activity < HL_ACTIVITY_COUNT; activity++)
            footprints->events[event].samples[activity] += state->events[event].samples[activity];
        footprints->events[event].data_periods += state->events[event].data_periods;
    }
    return true;
}

static void free_state(void *own)
{
    free(((struct state *)own)->events);
}

static bool store_rows(struct hl_footprints *footprints, uint32_t event,
                       const struct hl_estimate_inputs *inputs, const struct hl_footprint *rows)
{
    const struct hl_estimate_input *input = &inputs->input;
    struct hl_event_activity *activity = &footprints->events[event];
    activity->has_cache_sizes = input->caches.count > 0;
    for (size_t at = 0; at < input->count; at++)
        activity->has_threads |= input->samples[at].tid != input->samples[0].tid;
    for (size_t row = 0; row < input->row_count; row++) {
        const uint64_t key[] = {event, *hl_map_key_at(&inputs->rows, row)};
        struct hl_footprint *stored = hl_map_insert(&footprints->by_data, key, NULL);
        if (!stored)
            return false;
        *stored = rows[row];
        for (enum hl_data_cost cost = 0; cost < HL_DATA_COST_COUNT; cost++)
            activity->data_shares[cost] +=
                stored->shares[cost] * (double)stored->samples / (double)input->count;
    }
    return true;
}

static bool estimate_event(struct hl_footprints *footprints, const struct hl_kept_access *accesses,
                           size_t count)
{
    struct hl_estimate_inputs inputs;
    bool done =
        hl_estimate_inputs_make(&inputs, footprints->collector.scan->session, accesses, count);
    struct hl_footprint *rows = done ? calloc(inputs.input.row_count, sizeof(*rows)) : NULL;
    inputs.input.sample_time =
        (double)footprints->events[accesses->event].data_periods / (double)count;
    done = rows && hl_estimate_footprints(&inputs.input, rows) &&
           store_rows(footprints, accesses->event, &inputs, rows);
    free(rows);
    hl_estimate_inputs_free(&inputs);
    return done;
}

static bool estimate(struct hl_collector *collector)
{
    struct hl_footprints *footprints = (struct hl_footprints *)collector;
    struct hl_reservoir *reservoir = &footprints->reservoir;
    hl_reservoir_sort(reservoir);
    const struct hl_kept_access *kept = reservoir->kept.items;
    bool done = true;
    for (size_t first = 0, end = 0; done && first < reservoir->kept.count; first = end) {
        end = hl_partition_point(i, reservoir->kept.count, kept[i].event <= kept[first].event);
        done = estimate_event(footprints, kept + first, end - first);
    }
    return done;
}

static void free_footprints(struct hl_collector *collector)
{
    struct hl_footprints *footprints = (struct hl_footprints *)collector;
    hl_array_free(&footprints->reservoir.kept);
    hl_map_free(&footprints->by_data);
    free(footprints->events);
}

static const struct hl_collector_ops ops = {
    .size = sizeof(struct hl_footprints),
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .merge = merge,
    .free_state = free_state,
    .end_first_pass = estimate,
    .free = free_footprints,
};

const struct hl_footprints *hl_collect_footprints(struct hl_scan *scan)
{
    for (size_t at = 0; scan && at < scan->collectors.count; at++) {
        if (scan->collectors.items[at]->ops == &ops)
            return (const struct hl_footprints *)scan->collectors.items[at];
    }
    struct hl_footprints *footprints = hl_scan_add(scan, &ops, HL_NEED_IDENTITY);
    if (!footprints)
        return NULL;
    footprints->reservoir.adding = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    footprints->by_data = hl_map_make(2, sizeof(struct hl_footprint));
    footprints->events = calloc(scan->totals.event_count + 1, sizeof(*footprints->events));
    scan->failed |= !footprints->events;
    return footprints;
}

struct hl_footprint hl_footprint_of(const struct hl_footprints *footprints, size_t event,
                                    const struct hl_data_identity *data)
{
    const struct hl_footprint *found =
        hl_map_find(&footprints->by_data, (const uint64_t[]){event, (uintptr_t)data});
    if (found)
        return *found;
    enum hl_data_kind kind = data->object->kind;
    const char *note = "too few samples outside page faults";
    if (kind == HL_DATA_NO_ADDRESS)
        note = "no address";
    else if (kind == HL_DATA_TRACKER)
        note = "not the program's data";
    else if (footprints->collector.scan->session->measures[event].kind == HL_MEASURE_PAGE_FAULTS)
        note = "page faults show no use after the first";
    else if (footprints->reservoir.halvings > 0)
        note = "too few samples";
    return (struct hl_footprint){.note = note};
}
