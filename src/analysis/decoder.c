#include "analysis/decoder.h"

#include "process/records.h"
#include "sample/ibs_access.h"

#define WANTED_FIELDS                                                                     \
    (HL_SAMPLE_IP | HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ADDR | HL_SAMPLE_CPU |     \
     HL_SAMPLE_PERIOD | HL_SAMPLE_ANY_WEIGHT | HL_SAMPLE_DATA_SRC | HL_SAMPLE_PHYS_ADDR | \
     HL_SAMPLE_DATA_PAGE_SIZE)

void hl_decoder_init(struct hl_decoder *decoder, const struct hl_session *session)
{
    *decoder = (struct hl_decoder){.session = session, .counter_values = hl_counter_values_make()};
}

void hl_decoder_free(struct hl_decoder *decoder)
{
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

/* The registers fill in the fields that were not sampled, and say which ones not to believe. */
static void apply_ibs_registers(const struct hl_session *session, const struct hl_sample *sample,
                                struct hl_access *access)
{
    uint64_t fields = session->recording->events.items[access->event].layout.fields;
    struct hl_ibs_sample registers;
    if (!hl_ibs_read(session->measures[access->event].ibs_unit,
                     hl_cursor_over(sample->raw.data, sample->raw.size, sample->swapped),
                     &registers))
        return;
    struct hl_ibs_access ibs = hl_ibs_access(&session->ibs_cpu, &registers);
    if (!(fields & HL_SAMPLE_IP) || !ibs.has_ip) {
        access->ip = ibs.ip;
        access->flags = ibs.has_ip ? 0 : HL_ACCESS_NO_IP;
    }
    if (registers.unit != HL_IBS_OP)
        return;

    if (!(fields & HL_SAMPLE_DATA_SRC))
        access->source = ibs.data_source;
    if (!(fields & HL_SAMPLE_ANY_WEIGHT))
        access->latency = ibs.latency;
    access->address = ibs.address;
    access->physical_address = ibs.physical_address;
    access->size = ibs.size;
    access->ibs_locality = (uint8_t)ibs.locality;
    if (!ibs.has_address && hl_access_direction(access))
        access->flags |= HL_ACCESS_INVALID_ADDRESS;
}

static void apply_timer_outcome(const struct hl_sample *sample, struct hl_access *access)
{
    struct hl_timer_access timer;
    if (!hl_timer_unpack(sample->addr, sample->data_src, sample->raw.data, sample->raw.size,
                         &timer))
        timer = (struct hl_timer_access){.outcome = HL_TIMER_UNKNOWN_CODE};
    access->address = timer.address;
    access->size = timer.size;
    access->timer_outcome = (uint8_t)timer.outcome;
    if (timer.address != 0 && timer.flags & HL_TIMER_LESS_CERTAIN)
        access->flags |= HL_ACCESS_LESS_CERTAIN;
    if (timer.outcome == HL_TIMER_OBJECT_ONLY)
        access->flags |= HL_ACCESS_OBJECT_ONLY;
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

static HL_ALWAYS_INLINE void copy_fields(const struct hl_sample *sample, uint64_t fields,
                                         const struct hl_measure *measure, struct hl_access *access)
{
    access->pid = sample->pid;
    access->tid = sample->tid;
    access->cpu = sample->cpu;
    access->mode = (uint8_t)hl_cpu_mode_of(sample->misc);
    access->flags = fields & HL_SAMPLE_IP ? 0 : HL_ACCESS_NO_IP;
    access->size = 0;
    access->timer_outcome = 0;
    access->ibs_locality =
        measure->ibs_unit == HL_IBS_NONE ? HL_LOCALITY_FROM_WORD : HL_LOCALITY_FROM_IBS_WORD;
    access->time = sample->time;
    access->ip = sample->ip;
    access->address = sample->addr;
    access->physical_address = sample->phys_addr;
    access->page_size = sample->data_page_size;
    access->latency = sample->weight;
    access->source = fields & HL_SAMPLE_DATA_SRC ? sample->data_src : HL_SOURCE_NOT_AVAILABLE;
    access->period = sample->period;
}

/* Adds the members of the pending group that have advanced, as far as there is room. */
static void add_members(struct hl_decoder *decoder, struct hl_batch *batch)
{
    const struct hl_session *session = decoder->session;
    while (decoder->next_member < decoder->group.reads.count && batch->count < HL_BATCH_SIZE) {
        struct hl_counter_step step = hl_counter_values_step(
            &decoder->counter_values, &session->recording->events, decoder->group_access.event,
            &decoder->group, decoder->next_member++);
        decoder->strays += step.event == HL_NO_EVENT;
        if (step.event == HL_NO_EVENT || step.period == 0)
            continue;
        batch->chains[batch->count] = decoder->group.callchain;
        struct hl_access *access = &batch->accesses[batch->count++];
        *access = decoder->group_access;
        access->event = step.event;
        access->period = step.period;
        weigh(&session->measures[step.event], access);
    }
}

/* For samples with parts of variable size, or in the other byte order. */
static void add_any(struct hl_decoder *decoder, const struct hl_record *record, uint32_t event,
                    struct hl_batch *batch)
{
    const struct hl_sample_layout *layout = &decoder->session->recording->events.items[event].layout;
    const struct hl_measure *measure = &decoder->session->measures[event];
    struct hl_access *access = &batch->accesses[batch->count];
    struct hl_sample sample;
    if (!hl_sample_decode(layout, record, WANTED_FIELDS, &sample)) {
        decoder->malformed++;
        return;
    }
    access->event = event;
    access->moment = moment_of(decoder, sample.time, record->position);
    copy_fields(&sample, layout->fields, measure, access);
    if (measure->has_ibs_registers)
        apply_ibs_registers(decoder->session, &sample, access);
    else if (measure->kind == HL_MEASURE_TIME)
        apply_timer_outcome(&sample, access);

    struct hl_words chain = measure->has_callers ? sample.callchain : (struct hl_words){0};
    if (layout->fields & HL_SAMPLE_READ) {
        decoder->group = sample;
        decoder->group.callchain = chain;
        decoder->group_access = *access;
        decoder->next_member = 0;
        add_members(decoder, batch);
    } else {
        weigh(measure, access);
        batch->chains[batch->count++] = chain;
    }
}

static HL_ALWAYS_INLINE bool is_flat(const struct hl_sample_layout *layout,
                                     const struct hl_record *record)
{
    return layout->direct && !(layout->fields & HL_SAMPLE_MIDDLE) &&
           layout->head_size + layout->tail_size <= record->size;
}

/* The usual case, in which the sample never leaves the registers. */
static HL_ALWAYS_INLINE void decode_flat(const struct hl_sample_layout *restrict layout,
                                         const struct hl_measure *restrict measure,
                                         const struct hl_record *record,
                                         struct hl_access *restrict access)
{
    struct hl_sample sample;
    sample.misc = record->misc;
    hl_sample_load_head(layout, WANTED_FIELDS, record->bytes, &sample);
    hl_sample_load_tail(layout, WANTED_FIELDS, record->bytes + layout->head_size, &sample);
    copy_fields(&sample, layout->fields, measure, access);
    weigh(measure, access);
}

bool hl_decoder_next(struct hl_decoder *decoder, struct hl_batch *batch)
{
    const struct hl_recorded_events *events = &decoder->session->recording->events;
    const struct hl_measure *measures = decoder->session->measures;
    struct hl_chunk_walk walk = decoder->walk;
    struct hl_record record;

    batch->count = 0;
    add_members(decoder, batch);
    size_t count = batch->count;
    while (count < HL_BATCH_SIZE && hl_chunk_next_sample(&walk, &record)) {
        uint32_t event = hl_event_of_sample(events, &record);
        if (HL_UNLIKELY(event == HL_NO_EVENT)) {
            decoder->strays++;
        } else if (is_flat(&events->items[event].layout, &record)) {
            struct hl_access *access = &batch->accesses[count];
            decode_flat(&events->items[event].layout, &measures[event], &record, access);
            access->event = event;
            access->moment = moment_of(decoder, access->time, record.position);
            batch->chains[count++].count = 0;
        } else {
            batch->count = count;
            add_any(decoder, (struct hl_record[]){record}, event, batch);
            count = batch->count;
        }
    }
    batch->count = count;
    decoder->walk = walk;
    return count > 0;
}
