#include "metric/model.h"

#include <linux/perf_event.h>
#include <string.h>

#include "catalog/metrics.h"
#include "metric/hierarchy.h"

static bool add_metrics(struct hl_metric_library *library, const struct hl_model *model,
                        struct hl_error *error)
{
    struct hl_catalog_metric metric;
    for (size_t at = 0; hl_model_next_metric(model, &at, &metric);) {
        struct hl_metric_definition definition = {
            .name = metric.name,
            .expression = metric.formula,
            .groups = metric.groups,
            .scale_unit = metric.unit,
            .threshold = metric.threshold,
            .constraint = metric.constraint,
            .pmu = metric.pmu,
            .description = metric.description,
            .note = metric.note,
            .compat = metric.compat,
            .is_built_in = !metric.imported,
        };
        if (*metric.name && !hl_metric_library_add(library, &definition, error))
            return false;
    }
    return true;
}

bool hl_metric_library_add_model(struct hl_metric_library *library, const struct hl_model *model,
                                 struct hl_error *error)
{
    return add_metrics(library, model, error) && hl_complete_hierarchy(library, error);
}

bool hl_metric_library_add_built_in(struct hl_metric_library *library, const struct hl_model *model,
                                    struct hl_error *error)
{
    struct hl_model built_in = hl_model_without_imports(model);
    return add_metrics(library, &built_in, error);
}

static bool identify(void *encoder, const char *event, const char *pmu,
                     struct hl_event_identity *identity)
{
    struct hl_event_list list = {0};
    struct hl_error ignored;
    bool encoded = hl_encode_on(encoder, pmu, event, &list, &ignored) && list.events.count > 0 &&
                   list.events.items[0].config_known;
    if (encoded) {
        const struct hl_event *first = &list.events.items[0];
        /* Generic events and raw codes share a PMU, and differ in type. */
        bool is_generic = first->type_known && first->attr.type < PERF_TYPE_RAW;
        *identity = (struct hl_event_identity){{
            hl_hash_bytes(first->pmu, strlen(first->pmu)) + (is_generic ? first->attr.type + 1 : 0),
            first->attr.config,
            first->attr.config1,
            first->attr.config2,
        }};
    }
    hl_event_list_free(&list);
    return encoded;
}

static bool has_event(void *encoder, const char *event, const char *pmu)
{
    struct hl_event_list list = {0};
    struct hl_error ignored;
    bool encoded = hl_encode_on(encoder, pmu, event, &list, &ignored);
    hl_event_list_free(&list);
    return encoded;
}

void hl_metric_context_use_encoder(struct hl_metric_context *context, struct hl_encoder *encoder)
{
    context->has_event = has_event;
    context->identify = identify;
    context->data = encoder;
}
