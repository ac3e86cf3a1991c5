#include "catalog/metrics.h"

#include "catalog/hash.h"
#include "catalog/layers.h"
#include "catalog/position.h"

static bool read_metric(const struct hl_catalog_image *image, uint32_t index,
                        struct hl_catalog_metric *metric)
{
    struct hl_metric_record record;
    if (!hl_image_read(image, HL_SECTION_METRICS, index, &record))
        return false;
    *metric = (struct hl_catalog_metric){
        .name = hl_image_text(image, record.name),
        .formula = hl_image_text(image, record.formula),
        .threshold = hl_image_text(image, record.threshold),
        .groups = hl_image_text(image, record.groups),
        .unit = hl_image_text(image, record.unit),
        .constraint = hl_image_text(image, record.constraint),
        .description = hl_image_text(image, record.description),
        .details = hl_image_text(image, record.details),
        .note = hl_image_text(image, record.note),
        .pmu = hl_image_text(image, record.pmu),
        .compat = hl_image_text(image, record.compat),
        .default_group = hl_image_text(image, record.default_group),
        .ungrouped_within = hl_image_text(image, record.ungrouped_within),
        .imported = image->imported,
    };
    return true;
}

/* Only the first table that has the name counts, so a model's own metric hides a common one. */
static bool find_nth(const struct hl_model *model, struct hl_span name, size_t nth,
                     struct hl_catalog_metric *metric, struct hl_model_table *table)
{
    uint32_t hash = hl_name_hash(name);
    size_t seen = 0;
    for (unsigned i = 0; i < model->table_count && seen == 0; i++) {
        *table = model->tables[i];
        uint32_t key = hl_slot_key(hash, HL_SECTION_METRICS, table->index);
        uint32_t index;
        for (uint32_t probes = 0; hl_image_probe(table->image, key, &probes, &index);) {
            if (read_metric(table->image, index, metric) &&
                hl_span_is_ignoring_case(name, metric->name) && seen++ == nth)
                return true;
        }
    }
    return false;
}

bool hl_model_find_metric(const struct hl_model *model, struct hl_span name, size_t nth,
                          struct hl_catalog_metric *metric)
{
    struct hl_model_table table;
    return find_nth(model, name, nth, metric, &table);
}

bool hl_model_next_metric(const struct hl_model *model, size_t *at,
                          struct hl_catalog_metric *metric)
{
    struct hl_position position;
    while (hl_model_position(model, HL_SECTION_METRICS, (*at)++, &position) &&
           read_metric(position.table.image, position.index, metric)) {
        struct hl_catalog_metric first;
        struct hl_model_table table;
        if (find_nth(model, hl_span_of(metric->name), 0, &first, &table) &&
            table.image == position.table.image && table.index == position.table.index)
            return true;
    }
    return false;
}

bool hl_model_group(const struct hl_model *model, size_t index, struct hl_catalog_group *group)
{
    struct hl_position position;
    struct hl_group_record record;
    if (!hl_model_position(model, HL_SECTION_GROUPS, index, &position) ||
        !hl_image_read(position.table.image, HL_SECTION_GROUPS, position.index, &record))
        return false;
    group->name = hl_image_text(position.table.image, record.name);
    group->description = hl_image_text(position.table.image, record.description);
    return true;
}

bool hl_model_find_group(const struct hl_model *model, struct hl_span name,
                         struct hl_catalog_group *group)
{
    for (size_t i = 0; hl_model_group(model, i, group); i++) {
        if (hl_span_is_ignoring_case(name, group->name))
            return true;
    }
    return false;
}
