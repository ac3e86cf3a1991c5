#include "base/text.h"
#include "machine/pmu.h"
#include "tables.h"
#include "words.h"

static bool find_format(const struct hl_data *data, const char *name, size_t *index,
                        struct hl_error *error)
{
    for (*index = 0; *index < data->formats.count; ++*index) {
        if (strcmp(data->formats.items[*index].name, name) == 0)
            return true;
    }
    return hl_fail(error, HL_ERROR_INPUT, "no format named '%s' comes before this", name);
}

static bool is_listed(const char *list, const char *name)
{
    struct hl_span rest = hl_span_of(list);
    for (struct hl_span item; hl_span_split(&rest, ',', &item);) {
        if (hl_span_is(item, name))
            return true;
    }
    return false;
}

bool hl_read_format(struct hl_data *data, struct hl_data_table *table,
                    const struct hl_statement *statement, struct hl_error *error)
{
    (void)table;
    const char *base_name = NULL;
    const char *without = "";
    const struct hl_word_rule rules[] = {{"extends", &base_name}, {"without", &without}};
    size_t base = 0;
    if (!hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error) ||
        (base_name && !find_format(data, base_name, &base, error)))
        return false;
    if (!hl_array_push(&data->formats, (struct hl_data_format){statement->words[0].key}))
        return hl_fail_memory(error);

    struct hl_data_format *format = &data->formats.items[data->formats.count - 1];
    for (size_t i = 0; base_name && i < data->formats.items[base].fields.count; i++) {
        struct hl_catalog_field field = data->formats.items[base].fields.items[i];
        if (!is_listed(without, field.name) && !hl_array_push(&format->fields, field))
            return hl_fail_memory(error);
    }
    return true;
}

bool hl_read_field(struct hl_data *data, struct hl_data_table *table,
                   const struct hl_statement *statement, struct hl_error *error)
{
    (void)table;
    if (data->formats.count == 0)
        return hl_fail(error, HL_ERROR_INPUT, "'field' must follow a 'format'");
    struct hl_pmu_format bits;
    if (statement->word_count != 2 ||
        !hl_pmu_format_parse(&bits, hl_span_of(statement->words[1].key)))
        return hl_fail(error, HL_ERROR_INPUT, "a field needs its bits, such as config1:0-7,32");

    struct hl_data_format *format = &data->formats.items[data->formats.count - 1];
    struct hl_catalog_field field = {statement->words[0].key, statement->description, bits.word,
                                     bits.mask};
    for (size_t i = 0; i < format->fields.count; i++) {
        struct hl_catalog_field *inherited = &format->fields.items[i];
        if (strcmp(inherited->name, field.name) == 0) {
            field.description = *field.description ? field.description : inherited->description;
            *inherited = field;
            return true;
        }
    }
    return hl_array_push(&format->fields, field) || hl_fail_memory(error);
}

bool hl_read_pmu(struct hl_data *data, struct hl_data_table *table,
                 const struct hl_statement *statement, struct hl_error *error)
{
    struct hl_data_pmu entry = {{statement->words[0].key, statement->description}};
    struct hl_catalog_pmu *pmu = &entry.pmu;
    const char *format = "none";
    unsigned type = UINT32_MAX;
    const struct hl_word_rule rules[] = {
        {"format", &format},
        {"type", .number = &type},
        {"counters", .number = &pmu->counters},
        {"fixed", .number = &pmu->fixed_counters},
        {"core", .flags = &pmu->flags, .flag = HL_CATALOG_PMU_CORE},
        {"uncore", .flags = &pmu->flags, .flag = HL_CATALOG_PMU_UNCORE},
        {"numbered", .flags = &pmu->flags, .flag = HL_CATALOG_PMU_NUMBERED},
        {"generic", .flags = &pmu->flags, .flag = HL_CATALOG_PMU_GENERIC},
    };
    if (!hl_apply_words(statement, (struct hl_word_rules){rules, HL_COUNT(rules)}, error) ||
        !find_format(data, format, &entry.format, error))
        return false;
    if (type != UINT32_MAX) {
        pmu->type = type;
        pmu->flags |= HL_CATALOG_PMU_KNOWN_TYPE;
    }
    pmu->field_count = (unsigned)data->formats.items[entry.format].fields.count;
    return hl_array_push(&table->pmus, entry) || hl_fail_memory(error);
}
