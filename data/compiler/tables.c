#include "tables.h"

#include <fnmatch.h>

#include "base/text.h"
#include "catalog/model.h"

/* An imported model brings its own table, its architecture's and the common one. */
#define MOST_BUILT_IN_TABLES (HL_MODEL_MOST_TABLES - 3)

enum scope { ANYWHERE, IN_TABLE, IN_MODEL };

static const struct {
    const char *keyword;
    hl_statement_handler *read;
    enum scope scope;
} keywords[] = {
    {"format", hl_read_format, ANYWHERE},
    {"field", hl_read_field, ANYWHERE},
    {"table", hl_read_table, ANYWHERE},
    {"model", hl_read_model, ANYWHERE},
    {"cpu", hl_read_cpu, IN_MODEL},
    {"alias", hl_read_alias, IN_MODEL},
    {"libpfm", hl_read_libpfm, IN_MODEL},
    {"pmu", hl_read_pmu, IN_TABLE},
    {"defaults", hl_read_defaults, IN_TABLE},
    {"event", hl_read_event, IN_TABLE},
    {"mask", hl_read_mask, IN_TABLE},
    {"use", hl_read_use, IN_TABLE},
    {"group", hl_read_group, IN_TABLE},
    {"metric", hl_read_metric, IN_TABLE},
    {"formula", hl_read_metric_text, IN_TABLE},
    {"threshold", hl_read_metric_text, IN_TABLE},
    {"details", hl_read_metric_text, IN_TABLE},
    {"note", hl_read_metric_text, IN_TABLE},
};

static bool read_statement(struct hl_data *data, const struct hl_statement *statement,
                           struct hl_error *error)
{
    struct hl_data_table *table =
        data->tables.count > 0 ? &data->tables.items[data->tables.count - 1] : NULL;
    if (table && table->statement->path != statement->path)
        table = NULL;
    for (size_t i = 0; i < HL_COUNT(keywords); i++) {
        if (strcmp(statement->keyword, keywords[i].keyword) != 0)
            continue;
        enum scope scope = keywords[i].scope;
        if (scope != ANYWHERE && (!table || (scope == IN_MODEL && !table->heading.name)))
            return hl_fail(error, HL_ERROR_INPUT, "'%s' must follow a '%s'", statement->keyword,
                           scope == IN_MODEL ? "model" : "table");
        return keywords[i].read(data, table, statement, error);
    }
    return hl_fail(error, HL_ERROR_INPUT, "unknown keyword '%s'", statement->keyword);
}

static bool blame(const struct hl_statement *statement, struct hl_error *error)
{
    hl_error_prefix(error, "%s:%zu", statement->path, statement->line);
    return false;
}

bool hl_data_read(struct hl_data *data, const struct hl_statements *statements,
                  struct hl_error *error)
{
    for (size_t i = 0; i < statements->count; i++) {
        if (!read_statement(data, &statements->items[i], error))
            return blame(&statements->items[i], error);
    }
    return true;
}

static void add_table(const struct hl_data *data, const struct hl_data_table *table,
                      struct hl_builder *builder)
{
    hl_builder_begin_table(builder, table->statement->words[0].key);
    for (size_t i = 0; i < table->pmus.count; i++) {
        const struct hl_data_pmu *pmu = &table->pmus.items[i];
        hl_builder_add_pmu(builder, &pmu->pmu, data->formats.items[pmu->format].fields.items);
    }
    for (size_t i = 0; i < table->events.count; i++)
        hl_builder_add_event(builder, &table->events.items[i]);
    for (size_t i = 0; i < table->metrics.count; i++)
        hl_builder_add_metric(builder, &table->metrics.items[i]);
    for (size_t i = 0; i < table->groups.count; i++)
        hl_builder_add_group(builder, &table->groups.items[i]);
}

static bool matches(struct hl_span pattern, struct hl_span name)
{
    char *pattern_text = strndup(pattern.text, pattern.length);
    char *name_text = strndup(name.text, name.length);
    bool result = pattern_text && name_text && fnmatch(pattern_text, name_text, 0) == 0;
    free(pattern_text);
    free(name_text);
    return result;
}

static bool chooses(struct hl_span pattern, const struct hl_data_table *model)
{
    if (!model->heading.name)
        return false;
    struct hl_span kinds = hl_span_of(model->kinds);
    for (struct hl_span kind; hl_span_split(&kinds, ',', &kind);) {
        if (matches(pattern, kind))
            return true;
    }
    return matches(pattern, hl_span_of(model->heading.name));
}

static bool belongs_to(const struct hl_data_table *table, const struct hl_data_table *model)
{
    struct hl_span patterns = hl_span_of(table->models);
    for (struct hl_span pattern; hl_span_split(&patterns, ',', &pattern);) {
        if (pattern.length > 0 && chooses(pattern, model))
            return true;
    }
    return false;
}

static bool check_patterns(const struct hl_data *data, const struct hl_data_table *table,
                           struct hl_error *error)
{
    struct hl_span patterns = hl_span_of(table->models);
    for (struct hl_span pattern; *table->models && hl_span_split(&patterns, ',', &pattern);) {
        size_t i = 0;
        while (i < data->tables.count && !chooses(pattern, &data->tables.items[i]))
            i++;
        if (i == data->tables.count)
            return hl_fail(error, HL_ERROR_INPUT, "no model matches '%.*s'",
                           HL_SPAN_ARGUMENTS(pattern));
    }
    return true;
}

static size_t count_models(const struct hl_data *data, const struct hl_data_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < data->tables.count; i++)
        count += belongs_to(table, &data->tables.items[i]);
    return count;
}

struct choice {
    uint32_t table;
    size_t model_count;
};

/* The fewer models a table is for, the earlier it comes: the first entry with a name holds. */
static int compare_choices(const void *left_choice, const void *right_choice)
{
    const struct choice *left = left_choice;
    const struct choice *right = right_choice;
    if (left->model_count != right->model_count)
        return HL_COMPARE(left->model_count, right->model_count);
    return HL_COMPARE(left->table, right->table);
}

static bool add_model(const struct hl_data *data, const struct hl_data_table *model,
                      const struct choice *choices, struct hl_builder *builder,
                      struct hl_error *error)
{
    hl_builder_begin_model(builder, &model->heading);
    for (size_t i = 0; i < model->identifiers.count; i++)
        hl_builder_add_model_identifier(builder, model->identifiers.items[i]);
    for (size_t i = 0; i < model->names.count; i++)
        hl_builder_add_model_name(builder, &model->names.items[i]);

    size_t count = 0;
    for (size_t i = 0; i < data->tables.count; i++) {
        const struct hl_data_table *table = &data->tables.items[choices[i].table];
        if (table == model || belongs_to(table, model)) {
            hl_builder_add_model_table(builder, choices[i].table);
            count++;
        }
    }
    return count <= MOST_BUILT_IN_TABLES ||
           hl_fail(error, HL_ERROR_LIMIT, "a model can have %d tables, and this one has %zu",
                   MOST_BUILT_IN_TABLES, count);
}

bool hl_data_build(const struct hl_data *data, struct hl_builder *builder, struct hl_error *error)
{
    struct choice *choices = calloc(data->tables.count + 1, sizeof(*choices));
    if (!choices)
        return hl_fail_memory(error);

    bool done = true;
    for (size_t i = 0; done && i < data->tables.count; i++) {
        const struct hl_data_table *table = &data->tables.items[i];
        choices[i] = (struct choice){(uint32_t)i, count_models(data, table)};
        add_table(data, table, builder);
        done = check_patterns(data, table, error) || blame(table->statement, error);
    }
    hl_sort(choices, data->tables.count, sizeof(*choices), compare_choices);
    for (size_t i = 0; done && i < data->tables.count; i++) {
        const struct hl_data_table *model = &data->tables.items[i];
        if (model->heading.name)
            done =
                add_model(data, model, choices, builder, error) || blame(model->statement, error);
    }
    free(choices);
    return done;
}

void hl_data_free(struct hl_data *data)
{
    for (size_t i = 0; i < data->formats.count; i++)
        hl_array_free(&data->formats.items[i].fields);
    for (size_t i = 0; i < data->tables.count; i++) {
        struct hl_data_table *table = &data->tables.items[i];
        hl_array_free(&table->pmus);
        hl_array_free(&table->events);
        hl_array_free(&table->metrics);
        hl_array_free(&table->groups);
        hl_array_free(&table->identifiers);
        hl_array_free(&table->names);
    }
    hl_array_free(&data->formats);
    hl_array_free(&data->tables);
    hl_arena_free(&data->arena);
}
