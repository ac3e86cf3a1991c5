#include "event/suggest.h"

#include <string.h>

enum { MOST_SUGGESTIONS = 3, MOST_EDITS = 4, MOST_LISTED_MASKS = 12, SHORTEST_STEM = 3 };

/* The nearest names so far, all equally near. */
struct nearest {
    struct hl_span wanted;
    size_t edits;
    size_t count;
    const char *names[MOST_SUGGESTIONS];
};

static struct nearest nearest_to(struct hl_span wanted)
{
    return (struct nearest){wanted, .edits = HL_MIN(1 + wanted.length / 5, MOST_EDITS)};
}

static void consider(struct nearest *nearest, const char *name)
{
    struct hl_span candidate = hl_span_of(name);
    struct hl_span wanted = nearest->wanted;
    size_t edits = hl_edit_distance(wanted, candidate, nearest->edits);
    /* A name that was cut short is worth offering when nothing is nearer. */
    if (edits > nearest->edits && nearest->edits == nearest_to(wanted).edits &&
        wanted.length >= SHORTEST_STEM && strncasecmp(name, wanted.text, wanted.length) == 0)
        edits = nearest->edits;
    if (edits > nearest->edits)
        return;
    if (edits < nearest->edits)
        nearest->count = 0;
    nearest->edits = edits;
    for (size_t i = 0; i < nearest->count; i++)
        if (hl_equal_ignoring_case(nearest->names[i], name))
            return;
    if (nearest->count < MOST_SUGGESTIONS)
        nearest->names[nearest->count++] = name;
}

static bool offer(const struct nearest *nearest, struct hl_error *error)
{
    for (size_t i = 0; i < nearest->count; i++) {
        bool last = i + 1 == nearest->count;
        const char *before = i == 0 ? "; did you mean " : last ? " or " : ", ";
        hl_error_append(error, "%s%s%s", before, nearest->names[i], last ? "?" : "");
    }
    return nearest->count > 0;
}

static void consider_aliases(struct nearest *nearest, const struct hl_pmu *pmu)
{
    const struct hl_pmu_aliases *aliases = hl_pmu_aliases(pmu);
    for (size_t i = 0; i < aliases->count; i++)
        consider(nearest, aliases->items[i].name);
}

bool hl_suggest_events(const struct hl_view *view, const struct hl_event_target *target,
                       struct hl_span name, struct hl_error *error)
{
    struct nearest nearest = nearest_to(name);
    const struct hl_model *model = target && target->model ? target->model : &view->model;
    struct hl_catalog_event entry;
    for (size_t i = 0; hl_model_event(model, i, &entry); i++) {
        /* The machine's own aliases follow, and one that it lacks is no use. */
        bool replaced = view->machine && (entry.flags & HL_CATALOG_KERNEL_ALIAS);
        if (!replaced && (!target || hl_target_counts(target, &entry)) &&
            !hl_span_is_ignoring_case(name, entry.name))
            consider(&nearest, entry.name);
    }
    if (target) {
        for (size_t i = 0; i < target->field_count; i++)
            consider(&nearest, target->fields[i].name.text);
        if (target->real)
            consider_aliases(&nearest, target->real);
    } else if (view->machine) {
        const struct hl_pmu_list *pmus = hl_machine_pmus(view->machine);
        for (size_t i = 0; i < pmus->count; i++)
            consider_aliases(&nearest, pmus->items[i]);
    }
    return offer(&nearest, error);
}

bool hl_suggest_model(const struct hl_view *view, struct hl_span name, struct hl_error *error)
{
    const char *first = NULL;
    size_t others = 0;
    struct hl_model model;
    for (size_t at = 0; hl_catalog_next_model(view->model.catalog, &at, &model);) {
        struct hl_event_search search;
        struct hl_catalog_event entry;
        hl_search_events(&search, &model, name, (struct hl_span){"", 0}, HL_SPELLING_VENDOR);
        if (strcmp(model.name, view->model.name) == 0 || !hl_search_next_event(&search, &entry))
            continue;
        others += first != NULL;
        first = first ? first : model.name;
    }
    if (first && others > 0)
        hl_error_append(error, "; %s and %zu more have it (see --model)", first, others);
    else if (first)
        hl_error_append(error, "; %s has it (see --model)", first);
    return first != NULL;
}

bool hl_suggest_among(const struct hl_string_list *names, struct hl_span name,
                      struct hl_error *error)
{
    struct nearest nearest = nearest_to(name);
    for (size_t i = 0; i < names->count; i++)
        consider(&nearest, names->items[i]);
    return offer(&nearest, error);
}

void hl_list_masks(const struct hl_string_list *masks, struct hl_error *error)
{
    for (size_t i = 0; i < MOST_LISTED_MASKS && i < masks->count; i++)
        hl_error_append(error, "%s%s", i == 0 ? "; its masks are " : ", ", masks->items[i]);
    if (masks->count > MOST_LISTED_MASKS)
        hl_error_append(error, " and %zu more", masks->count - MOST_LISTED_MASKS);
}

bool hl_suggest_pmus(const struct hl_view *view, struct hl_span name, struct hl_error *error)
{
    struct nearest nearest = nearest_to(name);
    struct hl_catalog_pmu pmu;
    for (size_t i = 0; hl_model_pmu(&view->model, i, &pmu); i++)
        if (!(pmu.flags & HL_CATALOG_PMU_GENERIC) && !hl_span_is(name, pmu.name))
            consider(&nearest, pmu.name);
    const struct hl_string_list *names = view->machine ? hl_machine_pmu_names(view->machine) : NULL;
    for (size_t i = 0; names && i < names->count; i++)
        if (!hl_span_is(name, names->items[i]))
            consider(&nearest, names->items[i]);
    return offer(&nearest, error);
}

bool hl_suggest_prefixes(const struct hl_catalog *catalog, struct hl_span name,
                         struct hl_error *error)
{
    struct nearest nearest = nearest_to(name);
    struct hl_model model;
    struct hl_libpfm_name prefix;
    struct hl_libpfm_pmu imported;
    consider(&nearest, "perf");
    for (size_t i = 0; hl_libpfm_pmu(catalog, i, &imported); i++)
        consider(&nearest, imported.name);
    for (size_t at = 0; hl_catalog_next_model(catalog, &at, &model);)
        for (size_t i = 0; hl_model_libpfm_name(&model, i, &prefix); i++)
            consider(&nearest, prefix.name);
    return offer(&nearest, error);
}
