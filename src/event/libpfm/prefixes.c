#include "event/libpfm/prefixes.h"

#include <string.h>

#include "event/suggest.h"

bool hl_targets_of_libpfm_name(struct hl_view *view, const struct hl_libpfm_name *name,
                               struct hl_targets *targets)
{
    if (name->instance >= 0) {
        const char *numbered = hl_arena_format(&view->arena, "%s_%d", name->pmu, name->instance);
        if (!numbered || !hl_view_find(view, hl_span_of(numbered), targets))
            return false;
        if (targets->count > 0)
            return true;
    }
    return hl_view_targets_of(view, name->pmu, targets);
}

/* Several models can answer to one name, as Skylake and Cascade Lake servers do for the uncore. */
static bool model_has_name(const struct hl_model *model, struct hl_span name,
                           struct hl_libpfm_name *found)
{
    for (size_t i = 0; hl_model_libpfm_name(model, i, found); i++)
        if (hl_span_is_ignoring_case(name, found->name))
            return true;
    return false;
}

static struct hl_view *view_of_model(struct hl_encoder *encoder, const struct hl_model *model)
{
    if (strcmp(model->name, encoder->view.model.name) == 0)
        return &encoder->view;
    for (size_t i = 0; i < encoder->other_views.count; i++)
        if (strcmp(model->name, encoder->other_views.items[i]->model.name) == 0)
            return encoder->other_views.items[i];

    struct hl_view *view = calloc(1, sizeof(*view));
    if (!view || !hl_array_push(&encoder->other_views, view)) {
        free(view);
        return NULL;
    }
    view->model = *model;
    /* A sysfs tree that does not say which CPU it has is taken to be this one's. */
    view->machine = encoder->model_unknown ? encoder->machine : NULL;
    return view;
}

static bool look_up(struct hl_request *request, struct hl_span name, struct hl_prefix *prefix)
{
    struct hl_encoder *encoder = request->encoder;
    const struct hl_catalog *catalog = encoder->view.model.catalog;
    struct hl_libpfm_name found;
    struct hl_model model;
    if (model_has_name(&encoder->view.model, name, &found)) {
        prefix->view = &encoder->view;
    } else if (hl_model_of_libpfm_name(catalog, name, &model, &found)) {
        prefix->view = view_of_model(encoder, &model);
    } else {
        (void)hl_refuse(request, name.text, HL_ERROR_NOT_FOUND, "no PMU has the prefix '%.*s'",
                        HL_QUOTED(name));
        if (!hl_suggest_prefixes(catalog, name, request->scanner.error))
            hl_error_append(request->scanner.error, "; `hwlens list --models` shows them");
        return false;
    }
    prefix->name = hl_span_of(found.name);
    return (prefix->view && hl_targets_of_libpfm_name(prefix->view, &found, &prefix->targets)) ||
           hl_fail_memory(request->scanner.error);
}

const struct hl_prefix *hl_find_prefix(struct hl_request *request, struct hl_span name)
{
    struct hl_encoder *encoder = request->encoder;
    for (size_t i = 0; i < encoder->prefixes.count; i++) {
        const struct hl_prefix *prefix = &encoder->prefixes.items[i];
        if (prefix->name.length == name.length && hl_span_is_ignoring_case(name, prefix->name.text))
            return prefix;
    }
    struct hl_prefix prefix;
    if (!look_up(request, name, &prefix))
        return NULL;
    if (!hl_array_push(&encoder->prefixes, prefix)) {
        hl_error_set_memory(request->scanner.error);
        return NULL;
    }
    return &encoder->prefixes.items[encoder->prefixes.count - 1];
}
