#include "tables.h"
#include "words.h"

bool hl_read_group(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    (void)data;
    struct hl_catalog_group group = {statement->words[0].key, statement->description};
    return hl_apply_words(statement, (struct hl_word_rules){0}, error) &&
           (hl_array_push(&table->groups, group) || hl_fail_memory(error));
}

bool hl_read_metric(struct hl_data *data, struct hl_data_table *table,
                    const struct hl_statement *statement, struct hl_error *error)
{
    (void)data;
    struct hl_catalog_metric metric = {statement->words[0].key,
                                       .description = statement->description};
    const struct hl_word_rule rules[] = {
        {"groups", &metric.groups},
        {"unit", &metric.unit},
        {"constraint", &metric.constraint},
        {"pmu", &metric.pmu},
    };
    return hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error) &&
           (hl_array_push(&table->metrics, metric) || hl_fail_memory(error));
}

bool hl_read_metric_text(struct hl_data *data, struct hl_data_table *table,
                         const struct hl_statement *statement, struct hl_error *error)
{
    if (table->metrics.count == 0)
        return hl_fail(error, HL_ERROR_INPUT, "'%s' must follow a 'metric'", statement->keyword);
    struct hl_catalog_metric *metric = &table->metrics.items[table->metrics.count - 1];
    const char **text = &metric->note;
    if (strcmp(statement->keyword, "formula") == 0)
        text = &metric->formula;
    else if (strcmp(statement->keyword, "threshold") == 0)
        text = &metric->threshold;
    else if (strcmp(statement->keyword, "details") == 0)
        text = &metric->details;
    *text = hl_join_text(&data->arena, *text, statement->rest);
    return *text || hl_fail_memory(error);
}
