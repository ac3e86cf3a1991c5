#include "perfdata/spe/survey.h"

#include <inttypes.h>

#include "perfdata/chunk.h"
#include "perfdata/reader.h"
#include "perfdata/records.h"
#include "perfdata/spe/header.h"

struct survey {
    struct hl_recording *recording;
    struct hl_spe_trace *trace;
    uint32_t source;
    uint64_t latest_time;
    struct hl_map queues;       /* to the latest buffer; a queue's number is its index */
    struct hl_map last_owners;  /* from a thread to its process */
    struct hl_map partial_ends; /* the CPUs and AUX offsets at which a damaged record ends */
};

static bool note_owner(struct survey *survey, uint32_t pid, uint32_t tid, uint64_t time)
{
    if (pid == HL_NO_TASK || tid == HL_NO_TASK)
        return true;
    bool added;
    uint32_t *last = hl_map_insert(&survey->last_owners, &(uint64_t){tid}, &added);
    if (!last || (!added && *last == pid))
        return last;
    *last = pid;
    return hl_array_push(&survey->trace->owners,
                         (struct hl_thread_owner){time == HL_NO_TIME ? 0 : time, pid, tid});
}

static bool note_owners(struct survey *survey, const struct hl_record *record,
                        const struct hl_sample_id *id)
{
    struct hl_cursor body = hl_record_body(record);
    uint32_t pid = hl_cursor_u32(&body), tid = hl_cursor_u32(&body);
    switch (record->type) {
    case HL_RECORD_FORK:
    case HL_RECORD_EXIT:
        tid = hl_cursor_u32(&body);
        return body.overrun || note_owner(survey, pid, tid, id->time);
    case HL_RECORD_COMM:
    case HL_RECORD_MMAP:
    case HL_RECORD_MMAP2:
    case HL_RECORD_ITRACE_START:
    case HL_RECORD_SWITCH_CPU_WIDE:
        return body.overrun || note_owner(survey, pid, tid, id->time);
    case HL_RECORD_SWITCH:
    case HL_RECORD_AUX:
        return id->tid == 0 || note_owner(survey, id->pid, id->tid, id->time);
    default:
        return true;
    }
}

static bool note_turn(struct survey *survey, const struct hl_record *record,
                      const struct hl_sample_id *id)
{
    if (id->cpu >= HL_RECORDED_CPU_LIMIT)
        return true;
    struct hl_spe_cpu *cpu = hl_spe_add_cpu(survey->trace, id->cpu);
    return cpu && hl_schedule_note(&cpu->schedule, record, id);
}

static bool note_flags(struct survey *survey, const struct hl_record *record, uint32_t cpu)
{
    struct hl_aux_record aux;
    if (!hl_aux_parse(record, &aux))
        return true;
    survey->trace->truncations += !!(aux.flags & HL_AUX_TRUNCATED);
    survey->trace->collisions += !!(aux.flags & HL_AUX_COLLISION);
    return !(aux.flags & HL_AUX_PARTIAL) ||
           hl_map_insert(&survey->partial_ends, (uint64_t[]){cpu, aux.offset + aux.size}, NULL);
}

/*
 * perf pads a buffer with zeros to whole words, which could pass for the rest of a record that was
 * cut. False unless the packets can end at that offset of the AUX area.
 */
static bool trim_padding(struct hl_spe_buffer *buffer, uint64_t end)
{
    uint64_t size = end - buffer->aux_offset;
    if (size == 0 || size > buffer->extent.size || buffer->extent.size - size >= sizeof(uint64_t))
        return false;
    buffer->extent.size = size;
    return true;
}

static bool note_buffer(struct survey *survey, const struct hl_record *record)
{
    const struct hl_data_source *source = &survey->recording->reader->sources.items[survey->source];
    struct hl_aux_trace_record stored;
    if (!hl_aux_trace_parse(record, &stored))
        return true;
    /* The file may have been cut in the middle of it. */
    uint64_t position = record->position + record->size;
    uint64_t left = source->end - source->start - (position - source->position);
    bool is_first;
    size_t *latest =
        hl_map_insert(&survey->queues, (uint64_t[]){stored.index, stored.cpu}, &is_first);
    if (!latest)
        return false;
    if (!is_first)
        trim_padding(&survey->trace->buffers.items[*latest], stored.offset);
    *latest = survey->trace->buffers.count;
    struct hl_spe_buffer buffer = {
        .extent = {position, HL_MIN(stored.size, left), survey->source},
        .aux_offset = stored.offset,
        .read_time = survey->latest_time,
        .queue = (uint32_t)hl_map_index_of(&survey->queues, latest),
        .cpu = stored.cpu,
        .tid = stored.tid,
    };
    return hl_array_push(&survey->trace->buffers, buffer);
}

static bool note_header(struct survey *survey, const struct hl_record *record)
{
    struct hl_recording *recording = survey->recording;
    enum hl_spe_header_outcome outcome =
        hl_spe_read_header(survey->trace, record, recording->features.cpuid);
    if (outcome == HL_SPE_HEADER_DAMAGED)
        hl_warn_of_damage(recording,
                          "%s is corrupt at offset %" PRIu64 ", in the description of its CPUs for "
                          "Arm SPE; if they differ, cache levels may be wrong",
                          recording->name, record->position);
    return outcome != HL_SPE_HEADER_NO_MEMORY;
}

/* False when memory runs out. */
static bool note_record(struct survey *survey, const struct hl_record *record)
{
    struct hl_sample_id id;
    hl_event_of_record(&survey->recording->events, record, &id);
    if (id.time != HL_NO_TIME &&
        (survey->latest_time == HL_NO_TIME || id.time > survey->latest_time))
        survey->latest_time = id.time;
    if (!note_owners(survey, record, &id))
        return false;
    switch (record->type) {
    case HL_RECORD_AUXTRACE_INFO:
        return note_header(survey, record);
    case HL_RECORD_TIME_CONV:
        hl_read_tick_conversion(&survey->trace->clock, record);
        return true;
    case HL_RECORD_AUX:
        return note_flags(survey, record, id.cpu);
    case HL_RECORD_AUXTRACE:
        return note_buffer(survey, record);
    default:
        return !hl_record_tells_turn(record) || note_turn(survey, record, &id);
    }
}

static bool note_records(struct survey *survey, struct hl_error *error)
{
    const struct hl_recording *recording = survey->recording;
    struct hl_chunk chunk = {0};
    bool done = true;
    for (size_t number = 0; done && number < recording->chunks.count; number++) {
        survey->source = recording->chunks.items[number].source;
        done = hl_chunk_fetch(&chunk, recording, number, error);
        struct hl_chunk_walk walk = hl_chunk_walk(&chunk);
        for (struct hl_record record; done && hl_chunk_next(&walk, &record);)
            done = record.type == HL_RECORD_SAMPLE || note_record(survey, &record) ||
                   hl_fail_memory(error);
    }
    hl_chunk_free(&chunk);
    return done;
}

static void trim_partial_record(const struct survey *survey, struct hl_spe_buffer *buffer)
{
    uint64_t end = buffer->aux_offset + buffer->extent.size;
    for (uint64_t padding = 0; padding < sizeof(uint64_t) && !buffer->ends_in_damage; padding++)
        buffer->ends_in_damage =
            hl_map_find(&survey->partial_ends, (uint64_t[]){buffer->cpu, end - padding}) &&
            trim_padding(buffer, end - padding);
}

static int compare_owners(const void *left, const void *right)
{
    const struct hl_thread_owner *one = left, *other = right;
    return one->tid != other->tid     ? HL_COMPARE(one->tid, other->tid)
           : one->time != other->time ? HL_COMPARE(one->time, other->time)
                                      : HL_COMPARE(one->pid, other->pid);
}

bool hl_spe_survey(struct hl_recording *recording, struct hl_spe_trace *trace,
                   struct hl_error *error)
{
    struct survey survey = {
        .recording = recording,
        .trace = trace,
        .latest_time = HL_NO_TIME,
        .queues = hl_map_make(2, sizeof(size_t)),
        .last_owners = hl_map_make(1, sizeof(uint32_t)),
        .partial_ends = hl_map_make(2, 0),
    };
    trace->cpus = hl_map_make(1, sizeof(struct hl_spe_cpu));
    bool done = note_owner(&survey, 0, 0, 0) ? note_records(&survey, error) : hl_fail_memory(error);
    for (size_t at = 0; at < trace->buffers.count; at++)
        trim_partial_record(&survey, &trace->buffers.items[at]);
    for (size_t at = 0; at < trace->cpus.count; at++)
        hl_schedule_sort(&((struct hl_spe_cpu *)hl_map_value_at(&trace->cpus, at))->schedule);
    hl_array_sort(&trace->owners, compare_owners);
    hl_map_free(&survey.queues);
    hl_map_free(&survey.last_owners);
    hl_map_free(&survey.partial_ends);
    return done;
}
