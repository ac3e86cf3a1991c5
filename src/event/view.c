#include "event/view.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "machine/identity.h"

#define PMU_NAME_LIMIT 128

struct target_list HL_ARRAY_OF(const struct hl_event_target *);

static const char uncore_prefix[] = "uncore_";

static bool add(struct target_list *list, const struct hl_event_target *target)
{
    return target && hl_array_push(list, target);
}

/* Moves the list into the view's arena, provided that it was filled. */
static bool keep(struct hl_view *view, struct target_list *list, bool filled,
                 struct hl_targets *targets)
{
    *targets = (struct hl_targets){0};
    if (filled && list->count > 0) {
        targets->items = hl_arena_copy(&view->arena, list->items,
                                       list->count * sizeof(struct hl_event_target *));
        filled = targets->items != NULL;
        targets->count = filled ? list->count : 0;
    }
    hl_array_free(list);
    return filled;
}

static const struct hl_model *model_of_core(struct hl_view *view, const struct hl_pmu *pmu)
{
    const char *midr = pmu->cpus.count ? hl_machine_midr(view->machine, pmu->cpus.items[0]) : NULL;
    if (!midr)
        return &view->model;
    struct hl_model model;
    hl_model_of_cpu(view->model.catalog, midr, &model);
    view->mixed_cores = true;
    return hl_arena_copy(&view->arena, &model, sizeof(model));
}

static bool add_real_cores(struct hl_view *view, struct target_list *list)
{
    const struct hl_pmu_list *cores = hl_machine_core_pmus(view->machine);
    for (size_t i = 0; i < cores->count; i++) {
        const struct hl_model *model =
            cores->count > 1 ? model_of_core(view, cores->items[i]) : &view->model;
        if (!model || !add(list, hl_target_of_machine(&view->arena, model, cores->items[i])))
            return false;
    }
    return true;
}

static bool has_name(const struct target_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->name, name) == 0)
            return true;
    return false;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(const struct hl_event_target *const *)left)->name,
                  (*(const struct hl_event_target *const *)right)->name);
}

static bool add_stand_in_cores(struct hl_view *view, struct target_list *list)
{
    struct hl_catalog_pmu pmu;
    for (size_t i = 0; hl_model_pmu(&view->model, i, &pmu); i++) {
        bool wanted = (pmu.flags & HL_CATALOG_PMU_CORE) && !(pmu.flags & HL_CATALOG_PMU_GENERIC) &&
                      !has_name(list, pmu.name);
        if (wanted && !add(list, hl_target_of_catalog(&view->arena, &view->model, pmu.name, &pmu)))
            return false;
    }
    hl_sort((void *)list->items, list->count, sizeof(struct hl_event_target *), compare_names);

    /* Generic and raw events need nothing more than this. */
    pmu = (struct hl_catalog_pmu){.flags = HL_CATALOG_PMU_CORE | HL_CATALOG_PMU_KNOWN_TYPE,
                                  .type = HL_TYPE_RAW};
    return list->count > 0 ||
           add(list, hl_target_of_catalog(&view->arena, &view->model, "cpu", &pmu));
}

bool hl_view_cores(struct hl_view *view, struct hl_targets *targets)
{
    if (HL_UNLIKELY(view->cores.count == 0)) {
        struct target_list list = {0};
        bool filled = (!view->machine || add_real_cores(view, &list)) &&
                      (list.count > 0 || add_stand_in_cores(view, &list));
        if (!keep(view, &list, filled, &view->cores))
            return false;
    }
    *targets = view->cores;
    return true;
}

static const char *without_prefix(const char *name)
{
    return hl_starts_with(name, uncore_prefix) ? name + strlen(uncore_prefix) : name;
}

static bool is_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

static bool means(const char *pattern, const char *name)
{
    if (is_wildcard(pattern))
        return fnmatch(pattern, name, 0) == 0 ||
               fnmatch(without_prefix(pattern), without_prefix(name), 0) == 0;
    return hl_pmu_name_matches(without_prefix(pattern), hl_span_of(without_prefix(name)));
}

static bool add_cores(struct hl_view *view, const char *pattern, struct target_list *list)
{
    struct hl_targets cores;
    if (!hl_view_cores(view, &cores))
        return false;
    bool all =
        strcmp(pattern, "default_core") == 0 || (strcmp(pattern, "cpu") == 0 && cores.count == 1);
    for (size_t i = 0; i < cores.count; i++) {
        const char *name = cores.items[i]->name;
        /* A stand-in has no instance, so armv8_pmuv3 answers to armv8_pmuv3_0 too. */
        bool meant = all || means(pattern, name) || (!cores.items[i]->real && means(name, pattern));
        if (meant && !add(list, cores.items[i]))
            return false;
    }
    return true;
}

static bool add_real(struct hl_view *view, const char *pattern, struct target_list *list)
{
    const struct hl_pmu *exact = hl_machine_pmu(view->machine, hl_span_of(pattern));
    if (exact)
        return add(list, hl_target_of_machine(&view->arena, &view->model, exact));

    const struct hl_string_list *names = hl_machine_pmu_names(view->machine);
    for (size_t i = 0; i < names->count; i++) {
        if (!means(pattern, names->items[i]))
            continue;
        const struct hl_pmu *pmu = hl_machine_pmu(view->machine, hl_span_of(names->items[i]));
        if (pmu && !add(list, hl_target_of_machine(&view->arena, &view->model, pmu)))
            return false;
    }
    return true;
}

static bool can_stand_in(const struct hl_catalog_pmu *pmu)
{
    return !(pmu->flags & (HL_CATALOG_PMU_CORE | HL_CATALOG_PMU_GENERIC));
}

static bool add_stand_ins_matching(struct hl_view *view, const char *pattern,
                                   struct target_list *list)
{
    struct hl_catalog_pmu pmu;
    for (size_t i = 0; hl_model_pmu(&view->model, i, &pmu); i++) {
        char first[PMU_NAME_LIMIT];
        snprintf(first, sizeof(first), "%s_0", pmu.name);
        bool wanted = can_stand_in(&pmu) && !has_name(list, pmu.name) &&
                      (means(pattern, pmu.name) || means(pattern, first));
        if (wanted && !add(list, hl_target_of_catalog(&view->arena, &view->model, pmu.name, &pmu)))
            return false;
    }
    return true;
}

static bool add_stand_in(struct hl_view *view, const char *typed, struct target_list *list)
{
    char prefixed[PMU_NAME_LIMIT + sizeof(uncore_prefix)];
    snprintf(prefixed, sizeof(prefixed), "%s%s", uncore_prefix, typed);
    const char *const names[] = {typed, prefixed};
    for (size_t i = 0; i < HL_COUNT(names); i++) {
        struct hl_catalog_pmu pmu;
        if (!hl_model_find_pmu(&view->model, hl_span_of(names[i]), &pmu) || !can_stand_in(&pmu))
            continue;
        const char *name = hl_arena_string(&view->arena, names[i]);
        return name && add(list, hl_target_of_catalog(&view->arena, &view->model, name, &pmu));
    }
    return true;
}

static bool add_matches(struct hl_view *view, const char *pattern, struct target_list *list)
{
    static const struct hl_event_target *const fixed[] = {
        &hl_software_target, &hl_tracepoint_target, &hl_breakpoint_target, &hl_tool_target};
    for (size_t i = 0; i < HL_COUNT(fixed); i++)
        if (strcmp(pattern, fixed[i]->name) == 0)
            return add(list, fixed[i]);

    if (!add_cores(view, pattern, list))
        return false;
    if (list->count == 0 && view->machine && !add_real(view, pattern, list))
        return false;
    if (list->count > 0)
        return true;
    return is_wildcard(pattern) ? add_stand_ins_matching(view, pattern, list)
                                : add_stand_in(view, pattern, list);
}

static bool remember(struct hl_view *view, struct hl_span pattern, struct hl_targets targets)
{
    if (!hl_array_reserve(&view->matches, 1) ||
        hl_names_add(&view->patterns, pattern.text, pattern.length) == HL_NO_NAME)
        return false;
    return hl_array_push(&view->matches, targets);
}

bool hl_view_find(struct hl_view *view, struct hl_span name, struct hl_targets *targets)
{
    uint32_t known = hl_names_find(&view->patterns, name.text, name.length);
    *targets = known == HL_NO_NAME ? (struct hl_targets){0} : view->matches.items[known];
    if (known != HL_NO_NAME || name.length == 0 || name.length >= PMU_NAME_LIMIT)
        return true;

    char pattern[PMU_NAME_LIMIT] = {0};
    memcpy(pattern, name.text, name.length);
    struct target_list list = {0};
    return keep(view, &list, add_matches(view, pattern, &list), targets) &&
           (targets->count == 0 || remember(view, name, *targets));
}

bool hl_view_targets_of(struct hl_view *view, const char *table_pmu, struct hl_targets *targets)
{
    if (*table_pmu == '\0')
        return hl_view_cores(view, targets);
    if (!hl_view_find(view, hl_span_of(table_pmu), targets))
        return false;
    if (targets->count > 0)
        return true;

    struct hl_catalog_pmu pmu;
    bool described = hl_model_find_pmu(&view->model, hl_span_of(table_pmu), &pmu);
    struct target_list list = {0};
    bool filled = add(&list, hl_target_of_catalog(&view->arena, &view->model, table_pmu,
                                                  described ? &pmu : NULL));
    return keep(view, &list, filled, targets) && remember(view, hl_span_of(table_pmu), *targets);
}

void hl_view_free(struct hl_view *view)
{
    hl_names_free(&view->patterns);
    hl_array_free(&view->matches);
    hl_arena_free(&view->arena);
}
