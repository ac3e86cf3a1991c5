#include "record/choice_table.h"

static const char *field_names(struct hl_buffer *text, uint64_t fields)
{
    text->size = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        if (fields >> bit & 1)
            hl_buffer_format(text, "%s%s", text->size ? "|" : "", hl_sample_field_name(bit));
    }
    return hl_buffer_string(text);
}

struct hl_table *hl_choice_table(const struct hl_choice *choice, struct hl_error *error)
{
    static const struct hl_column columns[] = {
        {"event"},
        {"pmu"},
        {"type", NULL, HL_COLUMN_PLAIN},
        {"config"},
        {"config1"},
        {"config2"},
        {"precise_ip"},
        {"frequency", NULL, HL_COLUMN_OPTIONAL},
        {"period", NULL, HL_COLUMN_OPTIONAL},
        {"exclude_kernel"},
        {"exclude_user", NULL, HL_COLUMN_DATA_ONLY},
        {"leader", NULL, HL_COLUMN_OPTIONAL},
        {"sample_type", NULL, HL_COLUMN_ELASTIC},
    };
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    struct hl_buffer text = {0};
    hl_table_add_fact(table, (struct hl_column){"source", "Source"},
                      hl_text(hl_sampling_source_name(choice->source)));
    for (size_t at = 0; at < choice->events.count; at++) {
        const struct hl_chosen_event *event = &choice->events.items[at];
        const struct hl_perf_attr *attr = &event->attr;
        hl_table_add(table, hl_text(event->name), hl_text(event->pmu), hl_unsigned(attr->type),
                     hl_hex(attr->config), hl_hex(attr->config1), hl_hex(attr->config2),
                     hl_unsigned(attr->precise_ip),
                     attr->freq ? hl_unsigned(attr->sample_freq) : HL_NULL,
                     attr->freq ? HL_NULL : hl_unsigned(attr->sample_period),
                     hl_boolean(attr->exclude_kernel), hl_boolean(attr->exclude_user),
                     hl_text(event->leader == at ? NULL : choice->events.items[event->leader].name),
                     hl_text(field_names(&text, attr->sample_type)));
    }
    hl_buffer_free(&text);
    hl_table_add_warnings(table, &choice->notices);
    return hl_table_finish(table, error);
}
