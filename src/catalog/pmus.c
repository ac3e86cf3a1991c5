#include "catalog/pmus.h"

#include "catalog/layers.h"
#include "catalog/position.h"
#include "catalog/regex.h"

static bool read_pmu(struct hl_model_table table, uint32_t index, struct hl_catalog_pmu *pmu)
{
    struct hl_pmu_record record;
    if (!hl_image_read(table.image, HL_SECTION_PMUS, index, &record))
        return false;
    *pmu = (struct hl_catalog_pmu){
        .name = hl_image_text(table.image, record.name),
        .description = hl_image_text(table.image, record.description),
        .flags = record.flags,
        .type = record.type,
        .counters = record.counters,
        .fixed_counters = record.fixed_counters,
        .field_count = record.fields.count,
        .place = {table.image, table.index, record.fields.first},
    };
    return true;
}

bool hl_model_pmu(const struct hl_model *model, size_t index, struct hl_catalog_pmu *pmu)
{
    struct hl_position position;
    return hl_model_position(model, HL_SECTION_PMUS, index, &position) &&
           read_pmu(position.table, position.index, pmu);
}

static bool is_wanted(const struct hl_catalog_pmu *pmu, struct hl_span name)
{
    if (name.length == 0)
        return pmu->flags & HL_CATALOG_PMU_CORE;
    return hl_pmu_name_matches(pmu->name, name);
}

bool hl_model_find_pmu(const struct hl_model *model, struct hl_span name,
                       struct hl_catalog_pmu *pmu)
{
    for (unsigned i = 0; i < model->built_in_count; i++) {
        struct hl_model_table table = model->tables[i];
        struct hl_range pmus = hl_image_table(table.image, table.index).pmus;
        for (uint32_t j = 0; j < pmus.count; j++) {
            if (read_pmu(table, pmus.first + j, pmu) && is_wanted(pmu, name))
                return true;
        }
    }
    return false;
}

bool hl_catalog_pmu_field(const struct hl_catalog_pmu *pmu, size_t index,
                          struct hl_catalog_field *field)
{
    const struct hl_catalog_image *image = pmu->place.image;
    struct hl_range fields = {pmu->place.first_part, pmu->field_count};
    struct hl_field_record record;
    if (!hl_image_read_in(image, HL_SECTION_FIELDS, fields, index, &record))
        return false;
    *field = (struct hl_catalog_field){
        .name = hl_image_text(image, record.name),
        .description = hl_image_text(image, record.description),
        .word = record.word,
        .bits = hl_wide_value(record.bits),
    };
    return true;
}

bool hl_catalog_pmu_find_field(const struct hl_catalog_pmu *pmu, struct hl_span name,
                               struct hl_catalog_field *field)
{
    for (size_t i = 0; hl_catalog_pmu_field(pmu, i, field); i++) {
        if (hl_span_is_ignoring_case(name, field->name))
            return true;
    }
    return false;
}

static void skip(struct hl_span *span, size_t count)
{
    span->text += count;
    span->length -= count;
}

static size_t count_digits(struct hl_span span, bool hex)
{
    size_t count = 0;
    while (count < span.length && (hl_is_digit(span.text[count]) ||
                                   (hex && span.text[count] >= 'a' && span.text[count] <= 'f')))
        count++;
    return count;
}

/* "", "3" or "_3"; or a device's address, as in ali_drw_21000 and ali_drw_a000. */
static bool is_instance(struct hl_span suffix)
{
    if (suffix.length > 1 && suffix.text[0] == '_')
        skip(&suffix, 1);
    return count_digits(suffix, suffix.length > 3) == suffix.length;
}

bool hl_pmu_name_matches(const char *table_name, struct hl_span kernel_name)
{
    if (hl_span_is(kernel_name, table_name))
        return true;
    char last = '\0';
    for (; *table_name; last = *table_name++) {
        if (*table_name == ',')
            skip(&kernel_name, count_digits(kernel_name, false));
        char expected = (char)(*table_name == ',' ? '_' : hl_lower(*table_name));
        if (kernel_name.length == 0 || hl_lower(kernel_name.text[0]) != expected)
            return false;
        skip(&kernel_name, 1);
    }
    /* uncore_cbox_1 does not mean uncore_cbox_12. */
    if (hl_is_digit(last) && count_digits(kernel_name, false) > 0)
        return false;
    /* HiSilicon numbers some units twice: hisi_sccl1_ddrc0_1. */
    size_t digits = count_digits(kernel_name, false);
    if (digits < kernel_name.length && kernel_name.text[digits] == '_')
        skip(&kernel_name, digits);
    return is_instance(kernel_name);
}

bool hl_compat_matches(const char *compat, const char *identifier)
{
    return identifier && hl_regex_matches(compat, identifier);
}
