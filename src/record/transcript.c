#include "record/transcript.h"

#include "machine/pmu.h"
#include <string.h>

struct hl_timed_record {
    uint64_t time;
    size_t offset;
};

static void add_tracking(struct hl_perf_attr *attr, const struct hl_perf_attr *tracking)
{
    const struct hl_perf_attr wanted = {
        .mmap = 1, .mmap2 = 1, .mmap_data = 1, .build_id = 1, .comm = 1, .comm_exec = 1, .task = 1};
    attr->flags |= tracking->flags & wanted.flags;
}

static bool add_event(struct hl_transcript *transcript, const struct hl_chosen_event *chosen,
                      const struct hl_perf_attr *tracking, struct hl_error *error)
{
    struct hl_perf_attr attr = chosen->attr;
    if (!hl_array_push(&transcript->kernel_layouts, hl_sample_layout_of(&attr, false)))
        return hl_fail_memory(error);
    if (tracking)
        add_tracking(&attr, tracking);
    if (chosen->is_timer)
        attr.sample_type |= HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC | HL_SAMPLE_RAW;
    attr.sample_type &= ~(uint64_t)(HL_SAMPLE_REGS_USER | HL_SAMPLE_STACK_USER);
    attr.sample_regs_user = attr.sample_stack_user = 0;
    struct hl_recorded_event *event =
        hl_events_add(&transcript->events, &attr, chosen->name, false, error);
    if (event)
        event->leader = (uint32_t)chosen->leader;
    return event != NULL;
}

static bool add_decoders(struct hl_transcript *transcript, const struct hl_chosen_event *chosen,
                         struct hl_machine *machine, struct hl_error *error)
{
    if (chosen->is_timer && !transcript->timer &&
        !(transcript->timer = hl_timer_decoder_new(&transcript->processes, error)))
        return false;
    if (!chosen->is_unwound || transcript->unwinder)
        return true;
    /* AMD's precise core events are IBS too. */
    bool has_ibs = hl_machine_pmu(machine, hl_span_of("ibs_op")) != NULL;
    transcript->unwinder = hl_live_unwinder_new(&transcript->processes, has_ibs);
    return transcript->unwinder || hl_fail_memory(error);
}

bool hl_transcript_prepare(struct hl_transcript *transcript, const struct hl_choice *choice,
                           const struct hl_streams *streams, struct hl_error *error)
{
    transcript->choice = choice;
    transcript->processes = hl_live_processes_make();
    /* The dummy event is no business of the user's, so its records pass as the first event's. */
    for (size_t at = 0; at < choice->events.count; at++) {
        const struct hl_perf_attr *tracking = at == 0 ? &streams->tracking : NULL;
        if (!add_event(transcript, &choice->events.items[at], tracking, error) ||
            !add_decoders(transcript, &choice->events.items[at], streams->machine, error))
            return false;
    }
    for (size_t at = 0; at < streams->list.count; at++) {
        const struct hl_stream *stream = &streams->list.items[at];
        if (!hl_events_add_id(&transcript->events,
                              stream->event == HL_TRACKING_EVENT ? 0 : (uint32_t)stream->event,
                              stream->id, error))
            return false;
    }
    return true;
}

struct hl_record_origin hl_transcript_origin(const struct hl_transcript *transcript)
{
    const struct hl_recorded_event *first = &transcript->events.items[0];
    return (struct hl_record_origin){&first->layout, {.id = first->ids.items[0]}};
}

static uint64_t time_of(const struct hl_transcript *transcript, const struct hl_record *record)
{
    if (record->type != HL_RECORD_SAMPLE) {
        struct hl_sample_id id;
        hl_event_of_record(&transcript->events, record, &id);
        return id.time;
    }
    /* Every event has the time in the same place. */
    size_t offset = transcript->kernel_layouts.items[0].time;
    return offset + sizeof(uint64_t) <= record->size ? hl_load_u64(record->bytes + offset, false)
                                                     : 0;
}

static int compare_times(const void *left, const void *right)
{
    const struct hl_timed_record *one = left, *other = right;
    return one->time != other->time ? HL_COMPARE(one->time, other->time)
                                    : HL_COMPARE(one->offset, other->offset);
}

static void write_decoded_sample(struct hl_transcript *transcript, uint32_t event,
                                 struct hl_sample *sample, struct hl_packer *out)
{
    const struct hl_chosen_event *chosen = &transcript->choice->events.items[event];
    uint8_t raw[HL_TIMER_RAW_SIZE];
    if (chosen->is_timer) {
        struct hl_timer_access access = hl_timer_decode(transcript->timer, sample);
        hl_timer_pack(&access, raw);
        sample->addr = access.address;
        sample->data_src = hl_timer_data_source(&access);
        sample->raw = (struct hl_bytes){raw, sizeof(raw)};
    }
    if (chosen->is_unwound)
        hl_live_unwind(transcript->unwinder, sample);
    hl_sample_encode(out, &transcript->events.items[event].layout, sample);
}

static void take_sample(struct hl_transcript *transcript, const struct hl_record *record,
                        struct hl_packer *out)
{
    struct hl_record_totals *totals = &transcript->totals;
    uint32_t event = hl_event_of_sample(&transcript->events, record);
    struct hl_sample sample;
    if (event == HL_NO_EVENT ||
        !hl_sample_parse(&transcript->kernel_layouts.items[event], record, &sample)) {
        totals->lost++;
        return;
    }
    if (transcript->kernel_layouts.items[event].fields & HL_SAMPLE_REGS_USER)
        write_decoded_sample(transcript, event, &sample, out);
    else
        hl_put_bytes(out, record->bytes, record->size);

    totals->first_time =
        totals->samples++ == 0 ? sample.time : HL_MIN(totals->first_time, sample.time);
    totals->last_time = HL_MAX(totals->last_time, sample.time);
    totals->with_address += sample.addr != 0;
    if (transcript->heap)
        hl_heap_tracking_sample(transcript->heap, sample.pid, sample.time, sample.addr);
}

static bool take_other(struct hl_transcript *transcript, const struct hl_record *record,
                       uint64_t time, struct hl_packer *out, struct hl_error *error)
{
    struct hl_lost_record lost;
    struct hl_comm_record comm;
    struct hl_mmap_record mmap;
    hl_put_bytes(out, record->bytes, record->size);
    transcript->totals.throttles += record->type == HL_RECORD_THROTTLE;
    if ((record->type == HL_RECORD_LOST || record->type == HL_RECORD_LOST_SAMPLES) &&
        hl_lost_parse(record, &lost))
        transcript->totals.lost += lost.count;
    if (transcript->heap && record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm) &&
        comm.is_exec)
        hl_heap_tracking_exec(transcript->heap, comm.pid, time, comm.name, strlen(comm.name));
    if (record->type == HL_RECORD_MMAP2 && hl_mmap_parse(record, &mmap))
        hl_binary_cache_note(&transcript->binaries, &mmap);
    return (!transcript->timer && !transcript->unwinder) ||
           hl_live_processes_note(&transcript->processes, record) || hl_fail_memory(error);
}

bool hl_transcribe(struct hl_transcript *transcript, const struct hl_buffer *records,
                   struct hl_packer *out, struct hl_error *error)
{
    const uint8_t *bytes = (const uint8_t *)records->data;
    struct hl_record record;
    if (records->failed)
        return hl_fail_memory(error);
    transcript->order.count = 0;
    for (size_t offset = 0; offset < records->size &&
                            hl_record_at(bytes + offset, records->size - offset, false, &record);
         offset += record.size) {
        if (!hl_array_push(&transcript->order,
                           (struct hl_timed_record){time_of(transcript, &record), offset}))
            return hl_fail_memory(error);
    }
    hl_array_sort(&transcript->order, compare_times);

    for (size_t at = 0; at < transcript->order.count; at++) {
        struct hl_timed_record next = transcript->order.items[at];
        hl_record_at(bytes + next.offset, records->size - next.offset, false, &record);
        if (record.type == HL_RECORD_SAMPLE)
            take_sample(transcript, &record, out);
        else if (!take_other(transcript, &record, next.time, out, error))
            return false;
    }
    return true;
}

void hl_transcript_free(struct hl_transcript *transcript)
{
    hl_events_free(&transcript->events);
    hl_timer_decoder_free(transcript->timer);
    hl_live_unwinder_free(transcript->unwinder);
    hl_live_processes_free(&transcript->processes);
    hl_array_free(&transcript->kernel_layouts);
    hl_array_free(&transcript->order);
    hl_binary_cache_free(&transcript->binaries);
}
