#include "analysis/results/info.h"

#include <inttypes.h>

#include "analysis/results/census.h"
#include "perfdata/extension.h"
#include "sample/timer_stop.h"

enum { SHOWN = HL_COLUMN_OPTIONAL, HIDDEN = HL_COLUMN_DATA_ONLY };

/* Empty text is null. */
static struct hl_value text_of(struct hl_table *table, struct hl_buffer *text)
{
    if (table)
        table->failed |= text->failed;
    return text->size > 0 ? hl_text(hl_buffer_string(text)) : HL_NULL;
}

static void add_word(struct hl_buffer *text, const char *word)
{
    if (text->size > 0)
        hl_buffer_add_char(text, ' ');
    hl_buffer_add_text(text, word);
}

static void list_bits(struct hl_buffer *text, uint64_t bits, const char *(*name_of)(unsigned bit))
{
    text->size = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        if (bits >> bit & 1 && name_of(bit))
            add_word(text, name_of(bit));
}

static const struct hl_column event_columns[] = {
    {"event", "Event", 0},
    {"samples", "Samples", 0},
    {"lost", "Lost", SHOWN},
    {"frequency", "Hz", SHOWN},
    {"period", "Period", SHOWN},
    {"group", "Group", SHOWN},
    {"fields", "Fields", HL_COLUMN_ELASTIC},
    {"pmu", NULL, HIDDEN},
    {"type", NULL, HIDDEN},
    {"config", NULL, HIDDEN},
    {"config1", NULL, HIDDEN},
    {"config2", NULL, HIDDEN},
    {"precise_ip", NULL, HIDDEN},
    {"flags", NULL, HIDDEN},
};

static void add_events(struct hl_table *table, const struct hl_recording *recording,
                       const struct hl_census *tally)
{
    const struct hl_recorded_events *events = &recording->events;
    struct hl_buffer fields = {0};
    struct hl_buffer flags = {0};
    for (size_t index = 0; index < events->count; index++) {
        const struct hl_recorded_event *event = &events->items[index];
        const struct hl_perf_attr *attr = &event->attr;
        const struct hl_recorded_pmu *pmu =
            hl_features_pmu_of_type(&recording->features, attr->type);
        bool by_frequency = attr->freq;
        bool is_grouped = event->leader != index ||
                          (index + 1 < events->count && events->items[index + 1].leader == index);
        list_bits(&fields, attr->sample_type, hl_sample_field_name);
        list_bits(&flags, hl_attr_flags(attr), hl_attr_flag_name);
        hl_table_add(table, hl_text(event->name), hl_unsigned(tally->samples[index]),
                     hl_unsigned_unless_zero(event->lost_samples),
                     hl_unsigned_unless_zero(by_frequency ? attr->sample_period : 0),
                     hl_unsigned_unless_zero(by_frequency ? 0 : attr->sample_period),
                     hl_text(is_grouped ? events->items[event->leader].name : NULL),
                     text_of(table, &fields), hl_text(pmu ? pmu->name : NULL),
                     hl_unsigned(attr->type), hl_hex(attr->config), hl_hex(attr->config1),
                     hl_hex(attr->config2), hl_unsigned(attr->precise_ip), text_of(table, &flags));
    }
    hl_buffer_free(&fields);
    hl_buffer_free(&flags);
}

static void add_fact(struct hl_table *table, const char *key, const char *heading,
                     struct hl_value value)
{
    hl_table_add_fact(table, (struct hl_column){key, heading, heading ? SHOWN : HIDDEN}, value);
}

static void add_file_facts(struct hl_table *table, const struct hl_recording *recording)
{
    static const char *const layouts[] = {"file", "pipe", "directory"};
    const struct hl_features *features = &recording->features;
    struct hl_buffer command = {0};
    for (size_t index = 0; index < features->command_line.count; index++)
        add_word(&command, features->command_line.items[index]);

    add_fact(table, "file", "Recording", hl_text(recording->name));
    add_fact(table, "layout", "Layout", hl_text(layouts[recording->layout]));
    add_fact(table, "byte_order", NULL,
             hl_text(hl_is_big_endian(recording->swapped) ? "big-endian" : "little-endian"));
    add_fact(table, "compression", "Compression", hl_text(recording->compressed ? "zstd" : NULL));
    add_fact(table, "damaged", NULL, hl_boolean(recording->damaged));
    add_fact(table, "recorder", "Recorder", hl_text(features->recorder_version));
    add_fact(table, "command", "Command", text_of(table, &command));
    add_fact(table, "source", "Source",
             hl_text(hl_features_property(features, HL_PROPERTY_SOURCE)));
    hl_buffer_free(&command);
}

static void add_machine_facts(struct hl_table *table, const struct hl_features *features)
{
    add_fact(table, "hostname", "Host", hl_text(features->hostname));
    add_fact(table, "kernel", "Kernel", hl_text(features->os_release));
    add_fact(table, "architecture", "Architecture", hl_text(features->architecture));
    add_fact(table, "cpu", "CPU", hl_text(features->cpu_description));
    add_fact(table, "cpuid", "CPUID", hl_text(features->cpuid));
    add_fact(table, "cpus", "CPUs online", hl_unsigned_unless_zero(features->cpus_online));
    add_fact(table, "memory_kib", "Memory (KiB)",
             hl_unsigned_unless_zero(features->total_memory_kib));
    add_fact(table, "line_size", "Cache line (bytes)",
             hl_unsigned_unless_zero(features->line_size));
}

static void add_total_facts(struct hl_table *table, const struct hl_recording *recording,
                            const struct hl_census *tally)
{
    const struct hl_recording_totals *totals = &recording->totals;
    bool has_times = tally->last_time > 0;
    add_fact(table, "seconds", "Sampled for (s)",
             has_times ? hl_real((double)(tally->last_time - tally->first_time) / 1e9) : HL_NULL);
    add_fact(table, "samples", "Samples", hl_unsigned(hl_recording_samples(recording)));
    add_fact(table, "lost", "Lost samples", hl_unsigned(hl_recording_lost(recording)));
    add_fact(table, "aux_bytes", "AUX trace (bytes)", hl_unsigned_unless_zero(totals->aux_bytes));
}

static struct hl_value notices_of(const struct hl_features *features)
{
    static const struct hl_column columns[] = {{"notice", "", 0}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t index = 0; index < features->properties.count; index++)
        if (strcmp(features->properties.items[index].name, HL_PROPERTY_NOTICE) == 0)
            hl_table_add(table, hl_text(features->properties.items[index].value));
    return hl_detail(table);
}

static struct hl_value timer_stops_of(const struct hl_features *features)
{
    static const struct hl_column columns[] = {{"cpus", "CPUs", 0},      {"core", "Core", 0},
                                               {"stops", "Stops", 0},    {"samples", "Samples", 0},
                                               {"on", "On the load", 0}, {"after", "After it", 0}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_stop_finding found;
    for (size_t index = 0; index < features->properties.count; index++) {
        const struct hl_setting *property = &features->properties.items[index];
        if (strcmp(property->name, HL_PROPERTY_TIMER_STOP) != 0 ||
            !hl_stop_finding_parse(property->value, &found))
            continue;
        struct hl_buffer cpus = {0}, core = {0};
        hl_buffer_add(&cpus, found.cpus.text, found.cpus.length);
        hl_buffer_add(&core, found.core.text, found.core.length);
        hl_table_add(table, text_of(table, &cpus), text_of(table, &core),
                     hl_text(hl_timer_stop_name(found.stop)), hl_unsigned(found.counts.all),
                     hl_unsigned(found.counts.on), hl_unsigned(found.counts.after));
        hl_buffer_free(&cpus);
        hl_buffer_free(&core);
    }
    return hl_detail(table);
}

static struct hl_value records_of(const struct hl_recording_totals *totals)
{
    static const struct hl_column columns[] = {{"type", "Type", 0}, {"count", "Count", 0}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (uint32_t type = 0; type < HL_RECORD_TYPE_LIMIT; type++)
        if (totals->records[type] > 0)
            hl_table_add(table, hl_text(hl_record_type_name(type)),
                         hl_unsigned(totals->records[type]));
    if (totals->unknown_records > 0)
        hl_table_add(table, hl_text("unknown"), hl_unsigned(totals->unknown_records));
    return hl_detail(table);
}

static struct hl_value nodes_of(const struct hl_features *features)
{
    static const struct hl_column columns[] = {
        {"node", "Node", HL_COLUMN_PLAIN}, {"memory_kib", "Memory (KiB)", 0}, {"cpus", "CPUs", 0}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t index = 0; index < features->nodes.count; index++) {
        const struct hl_recorded_node *node = &features->nodes.items[index];
        hl_table_add(table, hl_unsigned(node->number), hl_unsigned_unless_zero(node->total_kib),
                     hl_text(node->cpus));
    }
    return hl_detail(table);
}

static struct hl_value pmus_of(const struct hl_features *features)
{
    static const struct hl_column columns[] = {
        {.key = "name"}, {.key = "type"}, {.key = "cpus"}, {.key = "capabilities"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer text = {0};
    for (size_t index = 0; index < features->pmus.count; index++) {
        const struct hl_recorded_pmu *pmu = &features->pmus.items[index];
        text.size = 0;
        for (size_t setting = 0; setting < pmu->capabilities.count; setting++) {
            add_word(&text, pmu->capabilities.items[setting].name);
            hl_buffer_format(&text, "=%s", pmu->capabilities.items[setting].value);
        }
        hl_table_add(table, hl_text(pmu->name), pmu->has_type ? hl_unsigned(pmu->type) : HL_NULL,
                     hl_text(pmu->cpus), text_of(table, &text));
    }
    hl_buffer_free(&text);
    return hl_detail(table);
}

static struct hl_value build_ids_of(const struct hl_features *features)
{
    static const struct hl_column columns[] = {{.key = "path"}, {.key = "build_id"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer text = {0};
    for (size_t index = 0; index < features->build_ids.count; index++) {
        const struct hl_recorded_build_id *id = &features->build_ids.items[index];
        text.size = 0;
        for (size_t byte = 0; byte < id->size; byte++)
            hl_buffer_add_hex(&text, id->bytes[byte], 2);
        hl_table_add(table, hl_text(id->path), text_of(table, &text));
    }
    hl_buffer_free(&text);
    return hl_detail(table);
}

static struct hl_table *describe(struct hl_recording *recording, const struct hl_census *tally,
                                 struct hl_error *error)
{
    const struct hl_features *features = &recording->features;
    struct hl_table *table = hl_table_new(event_columns, HL_COUNT(event_columns));
    add_events(table, recording, tally);
    add_file_facts(table, recording);
    add_machine_facts(table, features);
    add_total_facts(table, recording, tally);
    add_fact(table, "notices", "Notices from the recorder", notices_of(features));
    add_fact(table, "timer_stops", "Calibration of the timer", timer_stops_of(features));
    add_fact(table, "records", "Records", records_of(&recording->totals));
    add_fact(table, "nodes", "NUMA nodes", nodes_of(features));
    add_fact(table, "pmus", NULL, pmus_of(features));
    add_fact(table, "build_ids", NULL, build_ids_of(features));

    if (tally->without_event > 0)
        hl_warn(&recording->warnings, "samples whose ID belongs to no event: %" PRIu64,
                tally->without_event);
    if (tally->malformed > 0)
        hl_warn(&recording->warnings, "samples too short for their event's fields: %" PRIu64,
                tally->malformed);
    hl_table_add_warnings(table, &recording->warnings);
    return hl_table_finish(table, error);
}

struct hl_table *hl_recording_info(const char *path, unsigned workers,
                                   const struct hl_progress *progress, struct hl_error *error)
{
    struct hl_recording *recording = hl_recording_open(path, error);
    struct hl_scan_options options = {.workers = workers, .progress = progress};
    struct hl_arena arena = {0};
    const struct hl_census *tally = recording && hl_recording_scan(recording, &options, error)
                                        ? hl_take_census(recording, workers, &arena, error)
                                        : NULL;
    struct hl_table *table = tally ? describe(recording, tally, error) : NULL;
    hl_arena_free(&arena);
    hl_recording_close(recording);
    return table;
}
