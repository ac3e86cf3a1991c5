#include "event/rows.h"

#include <inttypes.h>

#include "base/buffer.h"

static const struct hl_column columns[] = {
    {"event", NULL, HL_COLUMN_DATA_ONLY},
    {"name", "Event", 0},
    {"pmu", "PMU", 0},
    {"type", "Type", HL_COLUMN_PLAIN},
    {"config", "Config", 0},
    {"config1", "Config1", 0},
    {"config2", "Config2", 0},
    {"error", NULL, HL_COLUMN_DATA_ONLY},
    {"position", NULL, HL_COLUMN_DATA_ONLY},
    {"group", "Group", HL_COLUMN_OPTIONAL | HL_COLUMN_PLAIN},
    {"exclude_user", NULL, HL_COLUMN_DATA_ONLY},
    {"exclude_kernel", NULL, HL_COLUMN_DATA_ONLY},
    {"exclude_hv", NULL, HL_COLUMN_DATA_ONLY},
    {"precise_ip", NULL, HL_COLUMN_DATA_ONLY},
    {"settings", "Settings", HL_COLUMN_OPTIONAL},
    {"counters", NULL, HL_COLUMN_DATA_ONLY},
    {"cpus", "CPUs", HL_COLUMN_OPTIONAL},
    {"scale", NULL, HL_COLUMN_DATA_ONLY},
    {"unit", NULL, HL_COLUMN_DATA_ONLY},
    {"note", "Note", HL_COLUMN_OPTIONAL},
};

enum { NAME_COLUMN = 1, ERROR_COLUMN = 7, POSITION_COLUMN, NOTE_COLUMN = HL_COUNT(columns) - 1 };

struct hl_table *hl_encoding_table_new(void)
{
    return hl_table_new(columns, HL_COUNT(columns));
}

/* Every field that is set, beside the type and the first config words, by the kernel's name. */
static void format_settings(struct hl_buffer *out, const struct hl_event *event)
{
    const struct hl_perf_attr *attr = &event->attr;
    const struct {
        const char *name;
        uint64_t value;
        bool hex;
    } fields[] = {
        {"config3", attr->config3, true},
        {"config4", attr->config4, true},
        {"bp_type", attr->bp_type, false},
        {attr->freq ? "sample_freq" : "sample_period", attr->sample_period, false},
        {"inherit", attr->inherit, false},
        {"pinned", attr->pinned, false},
        {"exclusive", attr->exclusive, false},
        {"exclude_user", attr->exclude_user, false},
        {"exclude_kernel", attr->exclude_kernel, false},
        {"exclude_hv", attr->exclude_hv, false},
        {"exclude_idle", attr->exclude_idle, false},
        {"exclude_host", attr->exclude_host, false},
        {"exclude_guest", attr->exclude_guest, false},
        {"precise_ip", attr->precise_ip, false},
        {"write_backward", attr->write_backward, false},
        {"branch_sample_type", attr->branch_sample_type, true},
        {"sample_stack_user", attr->sample_stack_user, false},
        {"sample_max_stack", attr->sample_max_stack, false},
        {"aux_output", attr->aux_output, false},
        {"aux_sample_size", attr->aux_sample_size, false},
        {"aux_action", attr->aux_action, true},
        {"precise_max", (event->requests & HL_REQUEST_MOST_PRECISE) != 0, false},
        {"sample_read", (event->requests & HL_REQUEST_SAMPLE_READ) != 0, false},
        {"weak_group", (event->requests & HL_REQUEST_WEAK_GROUP) != 0, false},
    };
    out->size = 0;
    for (size_t i = 0; i < HL_COUNT(fields); i++)
        if (fields[i].value != 0)
            hl_buffer_format(out, fields[i].hex ? "%s%s=%#" PRIx64 : "%s%s=%" PRIu64,
                             out->size > 0 ? " " : "", fields[i].name, fields[i].value);
}

static const char *note_on(const struct hl_event *event)
{
    if (event->caveat)
        return event->caveat;
    if (!event->type_known)
        return "only the real machine can tell the type";
    if (!event->config_known)
        return "the config holds this PMU's type, which only the real machine can tell";
    return event->kind == HL_EVENT_TOOL ? "measured by the tool; the kernel never sees it" : NULL;
}

void hl_encoding_table_add(struct hl_table *table, const char *input,
                           const struct hl_event_list *list)
{
    struct hl_buffer settings = {0};
    uint64_t groups = 0;
    for (size_t i = 0; i < list->events.count; i++) {
        const struct hl_event *event = &list->events.items[i];
        const struct hl_perf_attr *attr = &event->attr;
        groups += event->grouped && event->leader == i;
        format_settings(&settings, event);
        hl_table_add(
            table, hl_text(input), hl_text(event->name), hl_text(event->pmu),
            event->type_known ? hl_unsigned(attr->type) : HL_NULL,
            event->config_known ? hl_hex(attr->config) : HL_NULL, hl_hex(attr->config1),
            hl_hex(attr->config2), HL_NULL, HL_NULL, event->grouped ? hl_unsigned(groups) : HL_NULL,
            hl_boolean(attr->exclude_user), hl_boolean(attr->exclude_kernel),
            hl_boolean(attr->exclude_hv), hl_unsigned(attr->precise_ip),
            settings.size > 0 ? hl_text(hl_buffer_string(&settings)) : HL_NULL,
            event->counter_mask ? hl_hex(event->counter_mask) : HL_NULL, hl_text(event->cpus),
            hl_real(event->scale), hl_text(event->unit), hl_text(note_on(event)));
    }
    if (table && settings.failed)
        table->failed = true;
    hl_buffer_free(&settings);
}

void hl_encoding_table_add_failure(struct hl_table *table, const char *input,
                                   const struct hl_error *error)
{
    struct hl_error placed = *error;
    struct hl_value values[HL_COUNT(columns)] = {hl_text(input), [NAME_COLUMN] = hl_text(input)};
    if (error->position != HL_NO_POSITION) {
        hl_error_prefix(&placed, "column %" PRIu64, error->position + 1);
        values[POSITION_COLUMN] = hl_unsigned(error->position);
    }
    values[ERROR_COLUMN] = hl_text(placed.message);
    values[NOTE_COLUMN] = hl_text("not encoded");
    hl_table_add_row(table, values, HL_COUNT(values));
}
