#include "perfdata/metadata.h"

#include <inttypes.h>

#include "base/text.h"
#include "machine/errata.h"
#include "perfdata/extension.h"
#include "perfdata/feature_decode.h"
#include "perfdata/format.h"
#include "perfdata/losses.h"
#include "perfdata/records.h"

static bool note_malformed(struct hl_recording *recording, const struct hl_record *record)
{
    if (recording->reader->malformed_records++ == 0)
        recording->reader->first_malformed_position = record->position;
    return true;
}

static void add_saturating(uint64_t *total, uint64_t more)
{
    if (__builtin_add_overflow(*total, more, total))
        *total = UINT64_MAX;
}

bool hl_metadata_add_event(struct hl_recording *recording, const struct hl_perf_attr *attr,
                           struct hl_cursor ids, struct hl_error *error)
{
    struct hl_recorded_events *events = &recording->events;
    bool added = hl_events_add(events, attr, NULL, recording->swapped, error);
    while (added && ids.left >= sizeof(uint64_t))
        added = hl_events_add_id(events, (uint32_t)events->count - 1, hl_cursor_u64(&ids), error);
    if (!added)
        hl_error_prefix(error, "%s", recording->name);
    return added;
}

/* The name fills the rest of `text`. */
static bool rename_event(struct hl_recorded_events *events, size_t index, struct hl_cursor text,
                         struct hl_error *error)
{
    size_t length;
    const char *name = hl_cursor_text(&text, text.left, &length);
    if (length == 0)
        return true;
    name = hl_arena_substring(&events->arena, name, length);
    if (!name)
        return hl_fail_memory(error);
    events->items[index].name = name;
    events->items[index].name_is_derived = false;
    return true;
}

/* Until perf 3.11 a name went with a config, whatever the event's type. */
bool hl_metadata_name_event_type(struct hl_recording *recording, struct hl_cursor *entry,
                                 struct hl_error *error)
{
    struct hl_recorded_events *events = &recording->events;
    uint64_t config = hl_cursor_u64(entry);
    struct hl_cursor name = hl_cursor_part(entry, HL_MIN(entry->left, HL_EVENT_TYPE_NAME_SIZE));
    for (size_t index = 0; index < events->count; index++) {
        const struct hl_recorded_event *event = &events->items[index];
        if (event->name_is_derived && event->attr.type == HL_TYPE_TRACEPOINT &&
            event->attr.config == config)
            return rename_event(events, index, name, error);
    }
    return true;
}

/* Lines of "NAME,TYPE,CONFIG", in no particular order. A name may hold commas. */
static bool name_by_config(struct hl_recorded_events *events, struct hl_span lines,
                           struct hl_error *error)
{
    struct hl_map names = hl_map_make(2, sizeof(struct hl_span));
    bool done = true;
    for (struct hl_span line; done && hl_span_split(&lines, '\n', &line);) {
        uint64_t key[2];
        size_t parsed = 0;
        for (const char *comma; parsed < 2 && (comma = memrchr(line.text, ',', line.length));
             parsed++) {
            size_t before = (size_t)(comma - line.text);
            if (!hl_parse_unsigned((struct hl_span){comma + 1, line.length - before - 1}, 10,
                                   &key[1 - parsed]))
                break;
            line.length = before;
        }
        struct hl_span *name = parsed == 2 ? hl_map_insert(&names, key, NULL) : NULL;
        if (name)
            *name = line;
        done = name || parsed < 2 || hl_fail_memory(error);
    }
    for (size_t index = 0; done && index < events->count; index++) {
        const struct hl_perf_attr *attr = &events->items[index].attr;
        const struct hl_span *name = hl_map_find(&names, (uint64_t[]){attr->type, attr->config});
        done = !name ||
               rename_event(events, index, hl_cursor_over(name->text, name->length, false), error);
    }
    hl_map_free(&names);
    return done;
}

bool hl_metadata_name_simpleperf_events(struct hl_recording *recording, struct hl_cursor settings,
                                        struct hl_error *error)
{
    struct hl_span rest = {(const char *)settings.next, settings.left}, name, value;
    while (rest.length > 0 && hl_span_split(&rest, '\0', &name) &&
           hl_span_split(&rest, '\0', &value)) {
        if (hl_span_is(name, "event_type_info"))
            return name_by_config(&recording->events, value, error);
    }
    return true;
}

static bool absorb_event_update(struct hl_recording *recording, struct hl_cursor body,
                                struct hl_error *error)
{
    uint64_t kind = hl_cursor_u64(&body);
    uint64_t id = hl_cursor_u64(&body);
    uint32_t event = recording->events.count == 1 ? 0 : hl_events_find_id(&recording->events, id);
    return kind != HL_EVENT_UPDATE_NAME || event == HL_NO_EVENT ||
           rename_event(&recording->events, event, body, error);
}

static bool absorb_feature(struct hl_recording *recording, const struct hl_record *record,
                           struct hl_cursor body, struct hl_error *error)
{
    uint64_t number = hl_cursor_u64(&body);
    if (body.overrun)
        return note_malformed(recording, record);
    return hl_feature_decode(recording, number, body, record->position, error);
}

static bool absorb_property(struct hl_recording *recording, const struct hl_record *record,
                            struct hl_cursor payload, struct hl_error *error)
{
    const char *name = (const char *)payload.next;
    size_t name_size = strnlen(name, payload.left) + 1;
    if (name_size >= payload.left || name[payload.left - 1] != '\0')
        return note_malformed(recording, record);
    struct hl_features *features = &recording->features;
    return hl_features_add_setting(features, &features->properties, name, name + name_size) ||
           hl_fail_memory(error);
}

static bool absorb_extension(struct hl_recording *recording, const struct hl_record *record,
                             const struct hl_extension *extension, struct hl_error *error)
{
    if (extension->kind == HL_EXTENSION_PROPERTY && extension->version == 1)
        return absorb_property(recording, record, extension->payload, error);
    if (extension->kind == HL_EXTENSION_FEATURE && extension->version == 1)
        return absorb_feature(recording, record, extension->payload, error);
    bool is_attachment = extension->version == 1 && (extension->kind == HL_EXTENSION_JIT_MAP ||
                                                     extension->kind == HL_EXTENSION_KEPT_FILE);
    if (extension->kind != HL_EXTENSION_HEAP && !is_attachment)
        hl_warn(&recording->warnings,
                "%s has records from a newer hwlens, which were skipped; upgrade to use them",
                recording->name);
    return true;
}

static bool absorb_loss(struct hl_recording *recording, const struct hl_record *record)
{
    struct hl_lost_record lost;
    if (!hl_lost_parse(record, &lost))
        return note_malformed(recording, record);
    if (record->type == HL_RECORD_LOST) {
        add_saturating(&recording->totals.lost_records, lost.count);
        return true;
    }
    /* What a filter dropped was not wanted. */
    if (record->misc & HL_MISC_LOST_SAMPLES_BPF)
        return true;
    struct hl_sample_id id;
    uint32_t event = hl_event_of_record(&recording->events, record, &id);
    add_saturating(&recording->totals.lost_samples, lost.count);
    if (event == HL_NO_EVENT)
        return true;
    add_saturating(&recording->events.items[event].lost_samples, lost.count);
    /* perf ends a file with the count that it reads from each event, and gives that no time. */
    const struct hl_perf_attr *attr = &recording->events.items[event].attr;
    bool is_perfs = attr->read_format & HL_READ_LOST && (id.time == 0 || id.time == HL_NO_TIME);
    if (attr->precise_ip > 0 && !is_perfs &&
        hl_features_errata(&recording->features) & HL_ERRATUM(PEBS_COLLISIONS))
        add_saturating(&recording->totals.collisions, lost.count);
    return true;
}

static void count_record(struct hl_recording *recording, const struct hl_record *record)
{
    if (hl_record_type_name(record->type)) {
        recording->totals.records[record->type]++;
    } else if (recording->totals.unknown_records++ == 0) {
        recording->reader->first_unknown_type = record->type;
        recording->reader->first_unknown_position = record->position;
    }
}

bool hl_metadata_absorb(struct hl_recording *recording, const struct hl_record *record,
                        struct hl_error *error)
{
    struct hl_cursor body = hl_record_body(record);
    struct hl_perf_attr attr;
    struct hl_extension extension;
    struct hl_recorded_build_id build_id;

    count_record(recording, record);
    switch (record->type) {
    case HL_RECORD_LOST:
    case HL_RECORD_LOST_SAMPLES:
        return absorb_loss(recording, record);
    case HL_RECORD_ATTR:
        if (!hl_attr_decode(&body, &attr))
            return note_malformed(recording, record);
        return hl_metadata_add_event(recording, &attr, body, error);
    case HL_RECORD_EVENT_TYPE:
        if (hl_extension_parse(record, &extension))
            return absorb_extension(recording, record, &extension, error);
        return hl_metadata_name_event_type(recording, &body, error);
    case HL_RECORD_EVENT_UPDATE:
        return absorb_event_update(recording, body, error);
    case HL_RECORD_FEATURE:
        return absorb_feature(recording, record, body, error);
    case HL_RECORD_BUILD_ID:
        if (!hl_build_id_parse(record, &build_id))
            return note_malformed(recording, record);
        return hl_features_add_build_id(&recording->features, &build_id) || hl_fail_memory(error);
    case HL_RECORD_AUXTRACE_INFO:
        recording->aux_trace_kind = hl_cursor_u32(&body);
        return true;
    case HL_RECORD_AUXTRACE:
        add_saturating(&recording->totals.aux_bytes, hl_cursor_u64(&body));
        return true;
    default:
        return true;
    }
}

static void apply_groups(struct hl_recorded_events *events, const struct hl_reader *reader)
{
    size_t next = 0;
    for (size_t index = 0; index < reader->groups.count; index++) {
        const struct hl_described_group *group = &reader->groups.items[index];
        if (group->leader < next || group->leader >= events->count ||
            group->size > events->count - group->leader)
            continue;
        if (strcmp(group->name, "{anon_group}") != 0)
            events->items[group->leader].group_name = group->name;
        for (next = group->leader; next < group->leader + group->size; next++)
            events->items[next].leader = group->leader;
    }
}

void hl_metadata_apply(struct hl_recording *recording)
{
    const struct hl_string_list *names = &recording->reader->event_names;
    for (size_t index = 0; index < HL_MIN(names->count, recording->events.count); index++) {
        struct hl_recorded_event *event = &recording->events.items[index];
        if (event->name_is_derived && *names->items[index]) {
            event->name = names->items[index];
            event->name_is_derived = false;
        }
    }
    apply_groups(&recording->events, recording->reader);
    hl_features_complete(&recording->features);
}

static bool check_events(struct hl_recording *recording, struct hl_error *error)
{
    const struct hl_recorded_events *events = &recording->events;
    if (events->count == 0)
        return hl_fail(error, HL_ERROR_INPUT,
                       "%s declares no events: it is cut or corrupt before offset %" PRIu64,
                       recording->name, HL_PIPE_HEADER_SIZE + recording->totals.data_bytes + 1);
    for (const struct hl_recorded_event *event = events->items;
         event < events->items + events->count; event++) {
        if (event->attr.sample_type & ~(uint64_t)HL_SAMPLE_ALL)
            hl_warn(&recording->warnings,
                    "%s samples fields that this version does not know (sample_type 0x%" PRIx64
                    "); the others are read as if the new ones came last",
                    event->name, event->attr.sample_type);
        if (events->count > 1 && recording->totals.records[HL_RECORD_SAMPLE] > 0 &&
            (event->layout.id == 0 || event->layout.id != events->items[0].layout.id))
            return hl_fail(error, HL_ERROR_INPUT,
                           "%s has %zu events, but their samples cannot be told apart: they do not "
                           "all carry an ID in the same place",
                           recording->name, events->count);
    }
    return true;
}

static void warn_of_skipped_records(struct hl_recording *recording)
{
    const struct hl_reader *reader = recording->reader;
    if (recording->totals.unknown_records > 0)
        hl_warn(&recording->warnings,
                "%s: records of unknown type were skipped: %" PRIu64 ", the first of type %" PRIu32
                " at offset %" PRIu64,
                recording->name, recording->totals.unknown_records, reader->first_unknown_type,
                reader->first_unknown_position);
    if (reader->malformed_records > 0)
        hl_warn_of_damage(
            recording,
            "%s: corrupt records were skipped: %" PRIu64 ", the first at offset %" PRIu64,
            recording->name, reader->malformed_records, reader->first_malformed_position);
}

void hl_warn_of_missing_samples(struct hl_recording *recording)
{
    hl_warn_of_losses(recording);
    if (recording->totals.aux_bytes > 0 && !recording->spe)
        hl_warn(&recording->warnings,
                "%s has %" PRIu64 " bytes of AUX trace, which were skipped; only its ordinary "
                "samples are read",
                recording->name, recording->totals.aux_bytes);
}

bool hl_metadata_finish(struct hl_recording *recording, struct hl_error *error)
{
    /* Our own recorder keeps the data size up to date, so only its early features give it away. */
    if (recording->reader->lacks_features && recording->reader->features_seen != 0)
        hl_warn_of_damage(
            recording,
            "%s was not finished: the recorder was killed, ran out of space or is still "
            "running; the records up to offset %" PRIu64 " were read",
            recording->name, recording->reader->sources.items[0].end);
    hl_metadata_apply(recording);
    warn_of_skipped_records(recording);
    return check_events(recording, error);
}
