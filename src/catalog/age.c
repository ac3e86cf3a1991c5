#include "catalog/age.h"

#include "catalog/layers.h"
#include "catalog/metrics.h"

static bool has_vendor_metrics(const struct hl_model *model)
{
    struct hl_catalog_metric metric;
    for (size_t at = 0; hl_model_next_metric(model, &at, &metric);) {
        if (metric.imported && !*metric.compat)
            return true;
    }
    return false;
}

const char *hl_model_table_gap(const struct hl_model *model)
{
    struct hl_catalog_origin origin;
    struct hl_model_record record;
    if (!hl_catalog_origin(model->catalog, &origin) || !*model->architecture ||
        !hl_image_read(&model->catalog->built_in, HL_SECTION_MODELS, model->record, &record))
        return NULL;
    if (!*model->vendor_table)
        return record.flags & HL_MODEL_FALLBACK ? "do not list this CPU, and may predate it"
                                                : "predate this CPU, and have no events for it";
    /* Linux 6.12 takes every CPU of Zen 6's family for a Zen 5. */
    if (strcmp(model->vendor_table, model->name) != 0)
        return "predate this CPU, and give it an earlier one's events, which may be wrong";
    if (record.flags & HL_MODEL_VENDOR_METRICS && !has_vendor_metrics(model))
        return "predate this CPU's metrics, such as top-down";
    return NULL;
}

void hl_model_warn_of_old_tables(const struct hl_model *model, struct hl_warnings *warnings)
{
    const char *gap = hl_model_table_gap(model);
    if (gap)
        hl_warn(warnings, "%s: the imported tables %s; " HL_REIMPORT_REMEDY, model->name, gap);
}
