#include "analysis/decode/decoder.h"

#include "process/records.h"

bool hl_decoder_init(struct hl_decoder *decoder, const struct hl_session *session, unsigned needs,
                     bool may_fold)
{
    *decoder = (struct hl_decoder){
        session, hl_decode_plans_of(&session->recording->events, session->measures, needs),
        .counter_values = hl_counter_values_make()};
    return decoder->plans &&
           (!may_fold || !session->timed ||
            hl_folder_init(&decoder->folder, hl_recording_samples(session->recording)));
}

void hl_decoder_free(struct hl_decoder *decoder)
{
    free(decoder->plans);
    hl_folder_free(&decoder->folder);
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
    access->event = event;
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

static size_t decode_run(const struct hl_sample_run *given, struct hl_access *restrict accesses)
{
    const struct hl_recorded_events events = *given->events;
    const struct hl_decode_plan plan = *given->plan;
    const struct hl_sample_run run = {&events,      given->plans, &plan,
                                      given->bytes, given->size,  given->most};
    size_t count = 0;
    for (const uint8_t *bytes = run.bytes; count < run.most; count++, bytes += run.size) {
        struct hl_record record;
        accesses[count].event = hl_run_event(&run, bytes, &record);
        if (HL_UNLIKELY(accesses[count].event == HL_NO_EVENT))
            break;
        hl_access_from_flat(&plan, &record, &accesses[count]);
    }
    return count;
}

static void set_moments(struct hl_decoder *decoder, struct hl_access *accesses, size_t count,
                        uint64_t position, size_t size)
{
    /* Nearly always, nothing has changed since the last batch. */
    const struct hl_moment_span now = decoder->now;
    uint64_t time_count = HL_MIN(now.time_count, HL_NO_TIME - now.first_time);
    bool is_same_moment = decoder->session->timed;
    for (size_t i = 0; i < count; i++) {
        is_same_moment &= accesses[i].time - now.first_time < time_count;
        accesses[i].moment = now.moment;
    }
    for (size_t i = 0; !is_same_moment && i < count; i++)
        accesses[i].moment = moment_of(decoder, accesses[i].time, position + i * size);
}

/* False when the next record is not a sample that needs only its plan. */
static bool add_flat(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    struct hl_chunk_walk *walk = &decoder->walk, ahead = *walk;
    struct hl_record first;
    if (walk->swapped || !hl_chunk_next(&ahead, &first) || first.type != HL_RECORD_SAMPLE)
        return false;
    const struct hl_recorded_events *events = &decoder->session->recording->events;
    uint32_t event = hl_event_of_sample(events, &first);
    if (event == HL_NO_EVENT || first.size < decoder->plans[event].flat_size)
        return false;
    const struct hl_sample_run run = {
        events,
        decoder->plans,
        &decoder->plans[event],
        walk->next,
        first.size,
        HL_MIN(HL_BATCH_SIZE - batch->count, (uint32_t)walk->left / first.size)};
    struct hl_access *accesses = batch->accesses + batch->count;
    size_t taken = 0;
    if (hl_folder_pays(&decoder->folder))
        taken = hl_fold_run(&decoder->folder, &run, decoder->now, accesses, &batch->count);
    if (taken == 0) {
        taken = decode_run(&run, accesses);
        set_moments(decoder, accesses, taken, first.position, first.size);
        for (size_t i = 0; i < taken; i++)
            batch->stacks[batch->count++].layout = NULL;
    }
    walk->next += taken * first.size;
    walk->left -= taken * first.size;
    return taken > 0;
}

bool hl_decoder_next(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    batch->count = 0;
    add_members(decoder, batch);
    struct hl_record record;
    /* Runs get no longer than the room that is left, and folding fills it slowly. */
    size_t enough = hl_folder_pays(&decoder->folder) ? HL_BATCH_SIZE / 2 : HL_BATCH_SIZE;
    for (bool may_be_flat = true; batch->count < enough;) {
        if (may_be_flat && add_flat(decoder, batch))
            continue;
        if (!hl_chunk_next_sample(&decoder->walk, &record))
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

bool hl_decoder_drain(struct hl_decoder *decoder, struct hl_decoded *batch)
{
    batch->count = hl_folder_drain(&decoder->folder, decoder->plans, batch->accesses);
    return batch->count > 0;
}
