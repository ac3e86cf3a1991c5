#include "analysis/decode/decoder.h"

#include "process/records.h"

bool hl_decoder_init(struct hl_decoder *decoder, const struct hl_session *session)
{
    const struct hl_recorded_events *events = &session->recording->events;
    *decoder = (struct hl_decoder){session, calloc(events->count + 1, sizeof(*decoder->plans)),
                                   .counter_values = hl_counter_values_make()};
    for (uint32_t i = 0; decoder->plans && i < events->count; i++)
        decoder->plans[i] = hl_decode_plan_of(i, &events->items[i].layout, &session->measures[i]);
    return decoder->plans;
}

void hl_decoder_free(struct hl_decoder *decoder)
{
    free(decoder->plans);
    hl_chunk_free(&decoder->chunk);
    hl_map_free(&decoder->counter_values);
}

bool hl_decoder_seek(struct hl_decoder *decoder, size_t chunk, struct hl_error *error)
{
    const struct hl_session *session = decoder->session;
    if (!hl_chunk_fetch(&decoder->chunk, session->recording, chunk, error))
        return false;
    decoder->walk = hl_chunk_walk(&decoder->chunk);
    return hl_counter_values_seek(&decoder->counter_values, &session->group_reads, chunk, error);
}

static HL_ALWAYS_INLINE uint32_t moment_of(struct hl_decoder *decoder, uint64_t time,
                                           uint64_t position)
{
    struct hl_instant when = hl_instant_of(time, position, decoder->session->timed);
    if (HL_UNLIKELY(when.time - decoder->now.first_time >= decoder->now.time_count))
        decoder->now = hl_history_moment(decoder->session->history, when);
    return decoder->now.moment;
}

static HL_ALWAYS_INLINE void weigh(const struct hl_measure *measure, struct hl_access *access)
{
    access->weight = measure->sums_periods ? access->period : HL_MAX(access->latency, 1);
}

/* Adds the members of the pending group that have advanced, as far as there is room. */
static void add_members(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    const struct hl_session *session = decoder->session;
    while (decoder->next_member < decoder->group.reads.count && batch->count < HL_BATCH_SIZE) {
        struct hl_counter_step step = hl_counter_values_step(
            &decoder->counter_values, &session->recording->events, decoder->group_access.event,
            &decoder->group, decoder->next_member++);
        decoder->strays += step.event == HL_NO_EVENT;
        if (step.event == HL_NO_EVENT || step.period == 0)
            continue;
        batch->stacks[batch->count] = decoder->group_stack;
        struct hl_access *access = &batch->accesses[batch->count++];
        *access = decoder->group_access;
        access->event = step.event;
        access->period = step.period;
        weigh(&session->measures[step.event], access);
    }
}

/* For samples with parts of variable size, or in the other byte order. */
static void add_any(struct hl_decoder *decoder, const struct hl_record *record, uint32_t event,
                    struct hl_decoded *batch)
{
    const struct hl_sample_layout *layout =
        &decoder->session->recording->events.items[event].layout;
    const struct hl_measure *measure = &decoder->session->measures[event];
    struct hl_access *access = &batch->accesses[batch->count];
    struct hl_sample sample;
    if (!hl_sample_decode(layout, record, HL_ACCESS_FIELDS, &sample)) {
        decoder->malformed++;
        return;
    }
    access->moment = moment_of(decoder, sample.time, record->position);
    hl_access_from_sample(&decoder->plans[event], &sample, access);
    if (measure->source->decode)
        measure->source->decode(measure, &sample, access);

    struct hl_stack_record stack = {measure->has_callers ? layout : NULL, *record};
    if (layout->fields & HL_SAMPLE_READ) {
        decoder->group = sample;
        decoder->group_stack = stack;
        decoder->group_access = *access;
        decoder->next_member = 0;
        add_members(decoder, batch);
    } else {
        weigh(measure, access);
        batch->stacks[batch->count++] = stack;
    }
}

struct flat_sample {
    const uint8_t *bytes;
    const struct hl_decode_plan *plan;
};

/* Steps over samples that need only their plan, until one needs more or there are `most`. */
static size_t find_flat(struct hl_decoder *decoder, struct flat_sample *restrict found, size_t most)
{
    const struct hl_recorded_events *events = &decoder->session->recording->events;
    struct hl_chunk_walk walk = decoder->walk;
    if (walk.swapped)
        return 0;
    walk.swapped = false; /* which the compiler can now rely on */

    size_t count = 0;
    struct hl_record record;
    for (struct hl_chunk_walk next = walk; count < most && hl_chunk_next(&next, &record);
         walk = next) {
        if (HL_UNLIKELY(record.type != HL_RECORD_SAMPLE))
            continue;
        uint32_t event = hl_event_of_sample(events, &record);
        if (HL_UNLIKELY(event == HL_NO_EVENT || record.size < decoder->plans[event].flat_size))
            break;
        found[count++] = (struct flat_sample){record.bytes, &decoder->plans[event]};
    }
    decoder->walk = walk;
    return count;
}

/* Finding and decoding are two loops, because each step of the first waits for the one before. */
static void add_flat(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    struct flat_sample found[HL_BATCH_SIZE];
    size_t count = find_flat(decoder, found, HL_BATCH_SIZE - batch->count);
    struct hl_access *accesses = batch->accesses + batch->count;
    /* Nearly always, nothing has changed since the last batch. */
    const struct hl_moment_span now = decoder->now;
    bool is_same_moment = decoder->session->timed;
    for (size_t i = 0; i < count; i++) {
        hl_access_from_flat(found[i].plan, found[i].bytes, &accesses[i]);
        is_same_moment &=
            accesses[i].time - now.first_time < HL_MIN(now.time_count, HL_NO_TIME - now.first_time);
        accesses[i].moment = now.moment;
        batch->stacks[batch->count + i].layout = NULL;
    }
    for (size_t i = 0; !is_same_moment && i < count; i++) {
        uint64_t offset = (uint64_t)(found[i].bytes - decoder->chunk.bytes);
        accesses[i].moment = moment_of(decoder, accesses[i].time, decoder->chunk.position + offset);
    }
    batch->count += count;
}

bool hl_decoder_next(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    batch->count = 0;
    add_members(decoder, batch);
    struct hl_record record;
    for (bool may_be_flat = true; batch->count < HL_BATCH_SIZE;) {
        if (may_be_flat)
            add_flat(decoder, batch);
        if (batch->count == HL_BATCH_SIZE || !hl_chunk_next_sample(&decoder->walk, &record))
            break;
        uint32_t event = hl_event_of_sample(&decoder->session->recording->events, &record);
        if (event == HL_NO_EVENT)
            decoder->strays++;
        else
            add_any(decoder, &record, event, batch);
        may_be_flat = event == HL_NO_EVENT || decoder->plans[event].flat_size != HL_NOT_FLAT;
    }
    return batch->count > 0;
}
