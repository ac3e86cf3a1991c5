#include "dump/dump.h"

#include <inttypes.h>

#include "base/pipeline.h"
#include "dump/record.h"
#include "dump/sample.h"
#include "dump/spe.h"
#include "perfdata/chunk.h"
#include "perfdata/ibs_events.h"
#include "print/escape.h"
#include "print/json.h"

/* A name is repeated for every record, so a huge one would multiply the output. */
#define LONGEST_EVENT_NAME 255

struct slot {
    struct hl_chunk chunk;
    struct hl_buffer text;
    uint64_t records, malformed;
};

struct dump {
    const struct hl_recording *recording;
    const struct hl_dump_options *options;
    struct hl_output *output;
    struct hl_dump_event *events;
    struct slot *slots;
    uint64_t records, malformed;
    struct hl_arena arena;
};

static void begin_record(struct hl_dump_line *line, const struct hl_record *record)
{
    static const char *const modes[HL_MISC_MODE_MASK + 1] = {
        [HL_MODE_KERNEL] = "kernel",         [HL_MODE_USER] = "user",
        [HL_MODE_HYPERVISOR] = "hypervisor", [HL_MODE_GUEST_KERNEL] = "guest-kernel",
        [HL_MODE_GUEST_USER] = "guest-user",
    };
    const char *name = hl_record_type_name(record->type);
    if (line->json) {
        hl_buffer_add_text(line->out, ",\n{");
        hl_dump_hex(line, "position", record->position);
        hl_dump_word(line, "record", name ? name : "UNKNOWN");
    } else {
        hl_dump_hex_value(line, record->position);
        hl_buffer_add_text(line->out, " PERF_RECORD_");
        hl_buffer_add_text(line->out, name ? name : "UNKNOWN");
    }
    if (!name)
        hl_dump_number(line, "type", record->type);
    hl_dump_number(line, "size", record->size);
    if (modes[hl_cpu_mode_of(record->misc)])
        hl_dump_word(line, "mode", modes[hl_cpu_mode_of(record->misc)]);
}

static void add_event_name(struct hl_dump_line *line, const struct hl_dump_event *event)
{
    hl_dump_name(line, "event");
    hl_buffer_add_text(line->out, event->quoted_name);
}

static bool add_sample(struct hl_dump_line *line, const struct dump *dump,
                       const struct hl_record *record)
{
    uint32_t event = hl_event_of_sample(&dump->recording->events, record);
    if (event == HL_NO_EVENT)
        return false;
    add_event_name(line, &dump->events[event]);
    return hl_dump_sample(line, &dump->events[event], record);
}

static bool add_other(struct hl_dump_line *line, const struct dump *dump,
                      const struct hl_record *record)
{
    struct hl_sample_id id;
    struct hl_cursor body = hl_record_body(record);
    const struct hl_recorded_events *events = &dump->recording->events;
    uint32_t event = hl_event_of_record(events, record, &id);
    if (event != HL_NO_EVENT && record->type < HL_RECORD_FIRST_TOOL_TYPE) {
        add_event_name(line, &dump->events[event]);
        body.left -= HL_MIN(body.left, events->items[event].layout.trailer_size);
    }
    if (id.time != HL_NO_TIME)
        hl_dump_number(line, "time", id.time);
    if (id.cpu != HL_NO_CPU)
        hl_dump_id(line, "cpu", id.cpu);
    if (id.tid != HL_NO_TASK) {
        hl_dump_id(line, "running_pid", id.pid);
        hl_dump_id(line, "running_tid", id.tid);
    }
    return hl_dump_record(line, record, body, id.time != HL_NO_TIME);
}

static void add_record(struct slot *slot, const struct dump *dump, const struct hl_record *record)
{
    struct hl_dump_line line = {.out = &slot->text, .json = dump->options->json};
    begin_record(&line, record);
    if (!(record->type == HL_RECORD_SAMPLE ? add_sample : add_other)(&line, dump, record)) {
        struct hl_cursor body = hl_record_body(record);
        hl_dump_bytes(&line, "malformed", (struct hl_bytes){body.next, body.left});
        slot->malformed++;
    }
    hl_buffer_add_char(line.out, line.json ? '}' : '\n');
    slot->records++;
}

static bool format_chunk(const struct dump *dump, struct slot *slot, size_t number, uint64_t limit,
                         struct hl_error *error)
{
    const struct hl_chunk_place *place = &dump->recording->chunks.items[number];
    slot->text.size = slot->records = slot->malformed = 0;
    if (place->spe_piece) {
        if (!hl_spe_reader_seek(&slot->chunk.spe, dump->recording, place->spe_piece, error))
            return false;
        slot->records = hl_dump_spe(&slot->text, dump->options->json, &slot->chunk.spe,
                                    place->position - place->spe_piece->carried.size, limit);
    } else {
        if (!hl_chunk_fetch(&slot->chunk, dump->recording, number, error))
            return false;
        struct hl_chunk_walk walk = hl_chunk_walk(&slot->chunk);
        for (struct hl_record record; slot->records < limit && hl_chunk_next(&walk, &record);)
            add_record(slot, dump, &record);
    }
    return !slot->text.failed || hl_fail_memory(error);
}

static bool produce(void *context, size_t job, size_t slot, unsigned worker, struct hl_error *error)
{
    (void)worker;
    struct dump *dump = context;
    return format_chunk(dump, &dump->slots[slot], job, UINT64_MAX, error);
}

static bool consume(void *context, size_t job, size_t number, bool *stop, struct hl_error *error)
{
    struct dump *dump = context;
    struct slot *slot = &dump->slots[number];
    uint64_t wanted = dump->options->top ? dump->options->top - dump->records : UINT64_MAX;
    if (slot->records > wanted && !format_chunk(dump, slot, job, wanted, error))
        return false;

    /* Workers cannot know which row is the first, and so put a comma before each. */
    size_t skip = dump->options->json && dump->records == 0 && slot->records > 0;
    /* The output keeps its own error, for whoever closes it. */
    *stop = slot->records == wanted;
    if (slot->records > 0 &&
        !hl_output_write(dump->output, slot->text.data + skip, slot->text.size - skip))
        *stop = true;
    dump->records += slot->records;
    dump->malformed += slot->malformed;
    hl_progress_update(dump->options->progress, "writing", job + 1, dump->recording->chunks.count);
    return true;
}

static const char *quote_name(struct hl_arena *arena, const char *name)
{
    const char *shortened = hl_arena_substring(arena, name, strnlen(name, LONGEST_EVENT_NAME));
    if (!shortened)
        return NULL;
    struct hl_buffer quoted = {0};
    hl_escape_json(&quoted, shortened);
    const char *result = quoted.failed ? NULL : hl_arena_string(arena, hl_buffer_string(&quoted));
    hl_buffer_free(&quoted);
    return result;
}

static bool prepare_events(struct dump *dump)
{
    const struct hl_recording *recording = dump->recording;
    dump->events = hl_arena_alloc(&dump->arena, recording->events.count + 1, sizeof(*dump->events));
    struct hl_ibs_cpu ibs_cpu = hl_features_ibs_cpu(&recording->features);
    for (size_t i = 0; dump->events && i < recording->events.count; i++) {
        const struct hl_recorded_event *event = &recording->events.items[i];
        dump->events[i] = (struct hl_dump_event){
            .recorded = event,
            .quoted_name = quote_name(&dump->arena, event->name),
            .ibs_unit = hl_features_ibs_unit(&recording->features, event),
            .ibs_cpu = ibs_cpu,
        };
        if (!dump->events[i].quoted_name)
            return false;
    }
    return dump->events != NULL;
}

static bool write_records(struct dump *dump, struct hl_error *error)
{
    size_t slot_count = hl_pipeline_slots(dump->options->workers);
    dump->slots = hl_arena_alloc(&dump->arena, slot_count, sizeof(*dump->slots));
    if (!dump->slots || !prepare_events(dump))
        return hl_fail_memory(error);

    struct hl_pipeline pipeline = {
        .job_count = dump->recording->chunks.count,
        .workers = dump->options->workers,
        .context = dump,
        .produce = produce,
        .consume = consume,
    };
    bool done = hl_pipeline_run(&pipeline, error);
    for (size_t i = 0; i < slot_count; i++) {
        hl_chunk_free(&dump->slots[i].chunk);
        hl_buffer_free(&dump->slots[i].text);
    }
    return done;
}

static bool end_json(struct hl_output *output, const struct hl_warnings *warnings,
                     struct hl_error *error)
{
    struct hl_table *summary = hl_table_new(NULL, 0);
    hl_table_add_warnings(summary, warnings);
    summary = hl_table_finish(summary, error);
    if (!summary)
        return false;
    hl_json_end(output, summary, NULL);
    hl_table_free(summary);
    return true;
}

bool hl_dump(struct hl_output *output, const struct hl_recording *recording,
             const struct hl_dump_options *options, struct hl_warnings *warnings,
             struct hl_error *error)
{
    struct dump dump = {.recording = recording, .options = options, .output = output};
    if (options->json)
        hl_json_begin(output);
    bool done = write_records(&dump, error);
    hl_arena_free(&dump.arena);

    hl_warnings_merge(warnings, &recording->warnings);
    if (dump.malformed > 0)
        hl_warn(warnings,
                "%" PRIu64 " records are too short or belong to no event; "
                "their bytes are shown as 'malformed'",
                dump.malformed);
    return done && (!options->json || end_json(output, warnings, error));
}
