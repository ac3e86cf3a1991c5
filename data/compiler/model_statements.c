#include "tables.h"

#include "words.h"

static bool begin_table(struct hl_data *data, struct hl_data_table table, struct hl_error *error)
{
    data->defaults = (struct hl_catalog_event){0};
    data->latest_event = 0;
    return hl_array_push(&data->tables, table) || hl_fail_memory(error);
}

bool hl_read_table(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    (void)table;
    struct hl_data_table next = {statement, .models = ""};
    const struct hl_word_rule rules[] = {{"models", &next.models}};
    return hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error) &&
           begin_table(data, next, error);
}

bool hl_read_model(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    (void)table;
    struct hl_data_table next = {
        statement,
        .models = "",
        .heading = {statement->words[0].key, statement->description},
        .kinds = "",
    };
    const struct hl_word_rule rules[] = {
        {"architecture", &next.heading.architecture},
        {"kinds", &next.kinds},
        {"fallback", .flags = &next.heading.flags, .flag = HL_MODEL_FALLBACK},
        {"vendor-metrics", .flags = &next.heading.flags, .flag = HL_MODEL_VENDOR_METRICS},
    };
    return hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error) &&
           begin_table(data, next, error);
}

bool hl_read_cpu(struct hl_data *data, struct hl_data_table *table,
                 const struct hl_statement *statement, struct hl_error *error)
{
    (void)data;
    for (size_t i = 0; i < statement->word_count; i++) {
        if (!hl_array_push(&table->identifiers, statement->words[i].key))
            return hl_fail_memory(error);
    }
    return true;
}

static bool add_name(struct hl_data_table *table, struct hl_libpfm_name name,
                     struct hl_error *error)
{
    return (name.name && hl_array_push(&table->names, name)) || hl_fail_memory(error);
}

bool hl_read_alias(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    (void)data;
    for (size_t i = 0; i < statement->word_count; i++) {
        if (!add_name(table, (struct hl_libpfm_name){statement->words[i].key, "", -1}, error))
            return false;
    }
    return true;
}

bool hl_read_libpfm(struct hl_data *data, struct hl_data_table *table,
                    const struct hl_statement *statement, struct hl_error *error)
{
    struct hl_libpfm_name name = {statement->words[0].key, "cpu", -1};
    unsigned instances = 0;
    const struct hl_word_rule rules[] = {{"pmu", &name.pmu}, {"instances", .number = &instances}};
    if (!hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error))
        return false;
    if (instances == 0)
        return add_name(table, name, error);

    for (name.instance = 0; (unsigned)name.instance < instances; name.instance++) {
        name.name = hl_arena_format(&data->arena, "%s%d", statement->words[0].key, name.instance);
        if (!add_name(table, name, error))
            return false;
    }
    return true;
}
