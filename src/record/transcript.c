#include "record/transcript.h"

#include "machine/pmu.h"
#include <string.h>

#include "machine/identity.h"
#include "record/anonymous.h"
#include "sample/call_chain.h"
#include "sample/corrections.h"

/* The kernel's timer ticks no faster, whatever its period. */
enum { SHORTEST_TICK = 10000, NANOSECONDS_PER_SECOND = 1000000000 };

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
    if (chosen->role != HL_ROLE_STORED)
        return true;
    if (tracking)
        add_tracking(&attr, tracking);
    if (chosen->is_timer)
        attr.sample_type |= HL_SAMPLE_ADDR | HL_SAMPLE_DATA_SRC | HL_SAMPLE_RAW;
    if (chosen->is_unwound)
        attr.sample_max_stack = UINT16_MAX;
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
    if (chosen->is_timer && !transcript->timer) {
        if (!(transcript->timer = hl_timer_decoder_new(&transcript->processes, error)))
            return false;
        if (!hl_timer_calibrate(transcript->timer, machine))
            return hl_fail_memory(error);
    }
    /* Whoever samples only the kernel wants to see its functions. */
    if (chosen->is_timer && !chosen->attr.exclude_user)
        hl_timer_charge_faults(transcript->timer);
    if (chosen->role == HL_ROLE_FAULT_END &&
        !(transcript->fault_time = calloc(1, sizeof(*transcript->fault_time))))
        return hl_fail_memory(error);
    if (!chosen->is_unwound || transcript->unwinder)
        return true;
    /* AMD's precise core events are IBS too. */
    bool has_ibs = hl_machine_pmu(machine, hl_span_of("ibs_op")) != NULL;
    transcript->unwinder = hl_live_unwinder_new(&transcript->processes, has_ibs);
    return transcript->unwinder || hl_fail_memory(error);
}

/* Records of the events that are not stored pass as the first event's. */
static bool add_stream(struct hl_transcript *transcript, const struct hl_stream *stream,
                       struct hl_error *error)
{
    bool is_stored = stream->event < transcript->events.count;
    if (!is_stored && stream->event != HL_TRACKING_EVENT) {
        size_t *place = hl_map_insert(&transcript->fault_events, &stream->id, NULL);
        if (!place)
            return hl_fail_memory(error);
        *place = stream->event;
    }
    return hl_events_add_id(&transcript->events, is_stored ? (uint32_t)stream->event : 0,
                            stream->id, error);
}

bool hl_transcript_prepare(struct hl_transcript *transcript, const struct hl_choice *choice,
                           const struct hl_streams *streams, struct hl_error *error)
{
    transcript->choice = choice;
    transcript->errata = hl_machine_errata(streams->machine);
    hl_ibs_cpu_set_cpuid(&transcript->ibs_cpu, hl_machine_identity(streams->machine)->cpuid);
    transcript->processes = hl_live_processes_make();
    transcript->fault_events = hl_map_make(1, sizeof(size_t));
    for (size_t at = 0; at < choice->events.count; at++) {
        const struct hl_perf_attr *tracking = at == 0 ? &streams->tracking : NULL;
        if (!add_event(transcript, &choice->events.items[at], tracking, error) ||
            !add_decoders(transcript, &choice->events.items[at], streams->machine, error))
            return false;
    }
    for (size_t at = 0; at < streams->list.count; at++) {
        if (!add_stream(transcript, &streams->list.items[at], error))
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

static void count_sample(struct hl_transcript *transcript, const struct hl_sample *sample)
{
    struct hl_record_totals *totals = &transcript->totals;
    totals->first_time =
        totals->samples++ == 0 ? sample->time : HL_MIN(totals->first_time, sample->time);
    totals->last_time = HL_MAX(totals->last_time, sample->time);
    totals->with_address += sample->addr != 0;
    if (transcript->heap)
        hl_heap_tracking_sample(transcript->heap, sample->pid, sample->time, sample->addr);
}

static void set_access(struct hl_sample *sample, struct hl_timer_access access,
                       uint8_t raw[HL_TIMER_RAW_SIZE])
{
    sample->addr = access.address;
    sample->data_src = hl_timer_data_source(&access);
    sample->raw = (struct hl_bytes){raw, hl_timer_pack(&access, raw)};
}

static void write_decoded_sample(struct hl_transcript *transcript, size_t event,
                                 struct hl_sample *sample, struct hl_packer *out)
{
    const struct hl_chosen_event *chosen = &transcript->choice->events.items[event];
    uint8_t raw[HL_TIMER_RAW_SIZE];
    if (chosen->is_timer)
        set_access(sample, hl_timer_decode(transcript->timer, sample), raw);
    if (chosen->is_unwound)
        hl_live_unwind(transcript->unwinder, sample);
    hl_sample_encode(out, &transcript->events.items[event].layout, sample);
}

/* The timer is the first event. */
static void write_fault_ticks(struct hl_transcript *transcript, const struct hl_chosen_event *event,
                              struct hl_sample *fault, struct hl_packer *out)
{
    const struct hl_recorded_event *timer = &transcript->events.items[0];
    const struct hl_perf_attr *attr = &timer->attr;
    fault->period = attr->freq ? NANOSECONDS_PER_SECOND / attr->sample_freq : attr->sample_period;
    bool has_callers = event->role == HL_ROLE_FAULT_CALLERS;
    uint64_t ticks = (has_callers ? hl_fault_ended_with_callers : hl_fault_ended)(
        transcript->fault_time, fault, HL_MAX(fault->period, SHORTEST_TICK));
    if (ticks == 0)
        return;

    uint8_t raw[HL_TIMER_RAW_SIZE];
    const uint64_t chain[] = {HL_CONTEXT_USER, fault->ip, HL_CHAIN_CUT_SHORT};
    if (!has_callers)
        fault->callchain = hl_words_of(chain, HL_COUNT(chain));
    else if (event->is_unwound)
        hl_live_unwind(transcript->unwinder, fault);
    set_access(fault, hl_timer_describe_fault(transcript->timer, fault), raw);
    for (; ticks > 0; ticks--) {
        hl_sample_encode(out, &timer->layout, fault);
        count_sample(transcript, fault);
    }
}

static size_t place_in_choice(const struct hl_transcript *transcript,
                              const struct hl_record *record)
{
    uint32_t event = hl_event_of_sample(&transcript->events, record);
    if (event != 0 || transcript->fault_events.count == 0)
        return event;
    /* Every sample starts with its ID. */
    uint64_t id = hl_load_u64(record->bytes + HL_RECORD_HEADER_SIZE, false);
    const size_t *place = hl_map_find(&transcript->fault_events, &id);
    return place ? *place : 0;
}

static bool correct(const struct hl_transcript *transcript, size_t event, struct hl_sample *sample)
{
    const struct hl_chosen_event *chosen = &transcript->choice->events.items[event];
    unsigned errata =
        hl_errata_of_fields(transcript->errata, &chosen->attr, hl_ibs_unit_of_pmu(chosen->pmu));
    return errata != 0 && hl_correct_sample(errata, &transcript->ibs_cpu, sample);
}

static void take_sample(struct hl_transcript *transcript, const struct hl_record *record,
                        struct hl_packer *out)
{
    size_t event = place_in_choice(transcript, record);
    struct hl_sample sample;
    /* Only watchpoints are opened after the IDs were listed. */
    if (event == HL_NO_EVENT && transcript->watchpoints &&
        hl_watch_hit_write(&transcript->watchpoints->hits, record, &sample, out)) {
        count_sample(transcript, &sample);
        return;
    }
    if (event == HL_NO_EVENT ||
        !hl_sample_parse(&transcript->kernel_layouts.items[event], record, &sample)) {
        transcript->totals.lost++;
        return;
    }
    if (transcript->is_anonymous && hl_cpu_mode_of(record->misc) != HL_MODE_USER)
        return;
    enum hl_event_role role = transcript->choice->events.items[event].role;
    if (role == HL_ROLE_FAULT_START) {
        hl_fault_started(transcript->fault_time, &sample);
    } else if (role == HL_ROLE_FAULT_PLACE) {
        hl_timer_note_fault(transcript->timer, &sample);
    } else if (role == HL_ROLE_FAULT_END || role == HL_ROLE_FAULT_CALLERS) {
        write_fault_ticks(transcript, &transcript->choice->events.items[event], &sample, out);
    } else {
        if (correct(transcript, event, &sample) ||
            transcript->kernel_layouts.items[event].fields & HL_SAMPLE_REGS_USER)
            write_decoded_sample(transcript, event, &sample, out);
        else
            hl_put_bytes(out, record->bytes, record->size);
        count_sample(transcript, &sample);
        if (transcript->watchpoints)
            hl_suspect_lines_note(&transcript->watchpoints->suspects, &sample);
    }
}

/* The kernel reports a loss under the ID of whichever event writes next, even a watchpoint's. */
static void write_other(const struct hl_transcript *transcript, const struct hl_record *record,
                        struct hl_packer *out)
{
    struct hl_sample_id id;
    struct hl_lost_record lost;
    if (record->type != HL_RECORD_LOST || !hl_lost_parse(record, &lost) ||
        hl_event_of_record(&transcript->events, record, &id) != HL_NO_EVENT) {
        hl_put_bytes(out, record->bytes, record->size);
        return;
    }
    struct hl_record_origin origin = hl_transcript_origin(transcript);
    origin.id.time = transcript->totals.last_time;
    hl_lost_encode(out, HL_RECORD_LOST, &(struct hl_lost_record){origin.id.id, lost.count},
                   &origin);
}

static bool take_other(struct hl_transcript *transcript, const struct hl_record *record,
                       uint64_t time, struct hl_packer *out, struct hl_error *error)
{
    struct hl_lost_record lost;
    struct hl_comm_record comm;
    struct hl_task_record task;
    bool is_collision =
        record->type == HL_RECORD_LOST_SAMPLES && transcript->errata & HL_ERRATUM(PEBS_COLLISIONS);
    if (!transcript->is_anonymous || !hl_write_anonymous_mapping(out, record))
        write_other(transcript, record, out);
    transcript->totals.throttles += record->type == HL_RECORD_THROTTLE;
    if ((record->type == HL_RECORD_LOST || record->type == HL_RECORD_LOST_SAMPLES) &&
        hl_lost_parse(record, &lost))
        *(is_collision ? &transcript->totals.collisions : &transcript->totals.lost) += lost.count;
    if (transcript->heap && record->type == HL_RECORD_COMM && hl_comm_parse(record, &comm) &&
        comm.is_exec)
        hl_heap_tracking_exec(transcript->heap, comm.pid, time, comm.name);
    if (transcript->heap && record->type == HL_RECORD_FORK && hl_task_parse(record, &task) &&
        task.pid != task.parent_pid)
        hl_heap_tracking_fork(transcript->heap, task.pid, time, task.parent_pid);
    hl_binary_cache_note(&transcript->binaries, record, out);
    hl_jit_maps_note(&transcript->jit_maps, record);
    if (transcript->watchpoints &&
        !hl_shared_memory_note(&transcript->watchpoints->suspects.shared, record))
        return hl_fail_memory(error);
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
    hl_watchpoints_free(transcript->watchpoints);
    hl_timer_decoder_free(transcript->timer);
    hl_live_unwinder_free(transcript->unwinder);
    hl_live_processes_free(&transcript->processes);
    free(transcript->fault_time);
    hl_map_free(&transcript->fault_events);
    hl_array_free(&transcript->kernel_layouts);
    hl_array_free(&transcript->order);
    hl_binary_cache_free(&transcript->binaries);
    hl_jit_maps_free(&transcript->jit_maps);
}
