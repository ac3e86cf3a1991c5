#include "event/libpfm/prefixes.h"

#include <string.h>

#include "event/libpfm/homes.h"
#include "event/suggest.h"
#include "machine/identity.h"

/* The kernel names Arm's cores as their firmware does, so their models tell which is meant. */
static bool find_arm_core(struct hl_view *view, const char *name, struct hl_targets *targets)
{
    struct hl_targets cores = {0};
    struct hl_libpfm_name meaning;
    *targets = cores;
    if (view->machine && strcmp(view->model.architecture, "arm64") == 0 &&
        !hl_view_cores(view, &cores))
        return false;
    for (size_t i = 0; i < cores.count && targets->count == 0; i++)
        if (hl_model_has_libpfm_name(cores.items[i]->model, hl_span_of(name), &meaning))
            *targets = (struct hl_targets){&cores.items[i], 1};
    return true;
}

/* Where the models do not list a PMU, libpfm4's table tells what the kernel calls it. */
static bool meaning_of(struct hl_view *view, const struct hl_libpfm_pmu *pmu,
                       struct hl_libpfm_name *meaning)
{
    struct hl_model listing;
    if (hl_model_of_libpfm_name(view->model.catalog, hl_span_of(pmu->name), &listing, meaning))
        return true;
    *meaning = (struct hl_libpfm_name){pmu->name, "", -1};
    if (!(pmu->is.flags & HL_PMU_IS_UNCORE))
        return true;
    struct hl_span name = hl_libpfm_kernel_names(pmu);
    const char *mark = strrchr(name.text, '_');
    uint64_t instance;
    if (mark && hl_parse_unsigned(hl_span_of(mark + 1), 10, &instance) && instance < INT16_MAX) {
        name = hl_span_between(name.text, mark);
        meaning->instance = (int)instance;
    }
    meaning->pmu =
        name.length ? hl_arena_substring(&view->arena, name.text, name.length) : pmu->name;
    return meaning->pmu != NULL;
}

static bool find_targets(struct hl_view *view, const struct hl_libpfm_name *name,
                         struct hl_targets *targets)
{
    if (!find_arm_core(view, name->name, targets))
        return false;
    if (targets->count > 0)
        return true;
    if (name->instance < 0)
        return hl_view_targets_of(view, name->pmu, targets);

    const char *numbered = hl_arena_format(&view->arena, "%s_%d", name->pmu, name->instance);
    if (!numbered || !hl_view_find(view, hl_span_of(numbered), targets))
        return false;
    /* The kernel leaves the number off a unit that a chip has only once. */
    return targets->count > 0 ||
           hl_view_targets_of(view, name->instance == 0 ? name->pmu : numbered, targets);
}

static void open_home(const struct hl_view *view, struct hl_home *home)
{
    hl_home_open(home, &view->model,
                 view->machine ? hl_machine_identity(view->machine)->cpuid : NULL);
}

static bool add_unit(struct hl_encoder *encoder, const struct hl_libpfm_pmu *pmu)
{
    struct hl_unit unit = {*pmu};
    struct hl_libpfm_name meaning;
    for (size_t i = 0; (pmu->is.flags & HL_PMU_IS_UNCORE) && i < encoder->units.count; i++)
        if (encoder->units.items[i].pmu.is.events.first == pmu->is.events.first &&
            strstr(pmu->name, "_unc_"))
            return true;
    if (!meaning_of(&encoder->view, pmu, &meaning))
        return false;
    meaning.instance = -1;
    if (!find_targets(&encoder->view, &meaning, &unit.targets))
        return false;
    for (size_t i = 0; i < encoder->units.count; i++)
        if (strcmp(encoder->units.items[i].targets.items[0]->name, unit.targets.items[0]->name) ==
            0)
            return true;
    return hl_array_push(&encoder->units, unit);
}

static bool add_units(struct hl_encoder *encoder, uint32_t uncore_flag)
{
    struct hl_libpfm_pmu pmu;
    struct hl_home home;
    open_home(&encoder->view, &home);
    for (size_t i = 0; hl_libpfm_pmu(encoder->view.model.catalog, i, &pmu); i++)
        if ((pmu.is.flags & (HL_PMU_IS_UNCORE | HL_PMU_IS_SUPERSEDED)) == uncore_flag &&
            hl_home_has(&home, pmu.name, hl_libpfm_text(&pmu, pmu.is.cpus)) &&
            !add_unit(encoder, &pmu))
            return false;
    return true;
}

bool hl_units_of_encoder(struct hl_encoder *encoder, struct hl_units *units)
{
    if (!encoder->has_units) {
        encoder->units.count = 0;
        encoder->has_units = add_units(encoder, 0) && add_units(encoder, HL_PMU_IS_UNCORE);
    }
    *units = (struct hl_units){encoder->units.items, encoder->units.count};
    return encoder->has_units;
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

/* NULL when memory runs out. */
static struct hl_view *view_of_pmu(struct hl_encoder *encoder, const char *name, const char *cpus)
{
    const struct hl_catalog *catalog = encoder->view.model.catalog;
    struct hl_libpfm_name meaning;
    struct hl_targets cores;
    struct hl_home home;
    struct hl_model model;
    open_home(&encoder->view, &home);
    if (!find_arm_core(&encoder->view, name, &cores))
        return NULL;
    if (cores.count > 0 || hl_home_has(&home, name, cpus) ||
        hl_model_has_libpfm_name(&encoder->view.model, hl_span_of(name), &meaning))
        return &encoder->view;
    if (!hl_model_of_home(catalog, name, &model))
        hl_model_generic(catalog, &model);
    return view_of_model(encoder, &model);
}

static bool look_up(struct hl_request *request, struct hl_span name, struct hl_prefix *prefix)
{
    const struct hl_catalog *catalog = request->encoder->view.model.catalog;
    struct hl_libpfm_pmu *pmu = &prefix->unit.pmu;
    struct hl_libpfm_name meaning;
    struct hl_model model;
    prefix->is_imported = hl_libpfm_find_pmu(catalog, name, pmu);
    if (!prefix->is_imported && !hl_model_of_libpfm_name(catalog, name, &model, &meaning)) {
        (void)hl_refuse(request, name.text, HL_ERROR_NOT_FOUND, "no PMU has the prefix '%.*s'",
                        HL_QUOTED(name));
        if (!hl_suggest_prefixes(catalog, name, request->scanner.error))
            hl_error_append(request->scanner.error, "; `hwlens list --models` shows them");
        return false;
    }
    prefix->name = hl_span_of(prefix->is_imported ? pmu->name : meaning.name);
    prefix->view = view_of_pmu(request->encoder, prefix->name.text,
                               prefix->is_imported ? hl_libpfm_text(pmu, pmu->is.cpus) : "");
    return (prefix->view && (!prefix->is_imported || meaning_of(prefix->view, pmu, &meaning)) &&
            find_targets(prefix->view, &meaning, &prefix->unit.targets)) ||
           hl_fail_memory(request->scanner.error);
}

const struct hl_prefix *hl_find_prefix(struct hl_request *request, struct hl_span name)
{
    struct hl_encoder *encoder = request->encoder;
    for (size_t i = 0; i < encoder->prefixes.count; i++) {
        const struct hl_prefix *prefix = &encoder->prefixes.items[i];
        if (prefix->name.length == name.length &&
            (memcmp(name.text, prefix->name.text, name.length) == 0 ||
             hl_span_is_ignoring_case(name, prefix->name.text)))
            return prefix;
    }
    struct hl_prefix prefix = {0};
    if (!look_up(request, name, &prefix))
        return NULL;
    if (!hl_array_push(&encoder->prefixes, prefix)) {
        hl_error_set_memory(request->scanner.error);
        return NULL;
    }
    return &encoder->prefixes.items[encoder->prefixes.count - 1];
}
