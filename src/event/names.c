#include "event/names.h"

#include <string.h>

#include "event/cache_names.h"
#include "event/libpfm/compare.h"
#include "event/terms.h"

static enum hl_read_verdict out_of_memory(struct hl_request *request)
{
    return hl_read_if(hl_fail_memory(request->scanner.error));
}

static enum hl_read_verdict done_if_added(const struct hl_request *request, size_t first)
{
    return request->list->events.count > first ? HL_READ_DONE : HL_READ_DECLINED;
}

static bool add_on_each(struct hl_request *request, struct hl_targets targets,
                        const struct hl_definition *definition, const struct hl_terms *terms)
{
    for (size_t i = 0; i < targets.count; i++)
        if (!hl_build_event(request, targets.items[i], definition, terms))
            return false;
    return true;
}

bool hl_add_generic(struct hl_request *request, enum hl_attr_type type, uint64_t config,
                    const struct hl_terms *terms)
{
    struct hl_definition definition = {.config = config, .generic = true, .generic_type = type};
    struct hl_targets cores;
    if (!hl_view_cores(&request->encoder->view, &cores))
        return hl_fail_memory(request->scanner.error);
    return add_on_each(request, cores, &definition, terms);
}

static bool find_target_of_type(struct hl_view *view, uint32_t type, struct hl_event_target *target)
{
    static const char *const fixed_names[] = {
        [HL_TYPE_SOFTWARE] = "software",
        [HL_TYPE_TRACEPOINT] = "tracepoint",
        [HL_TYPE_BREAKPOINT] = "breakpoint",
    };
    const char *name = type < HL_COUNT(fixed_names) ? fixed_names[type] : NULL;
    if (type >= HL_COUNT(fixed_names)) {
        const struct hl_pmu *pmu =
            view->machine ? hl_machine_pmu_of_type(view->machine, type) : NULL;
        *target = (struct hl_event_target){.name = "unknown", .kind = HL_EVENT_OTHER};
        if (!pmu)
            return true;
        name = pmu->name;
    }
    struct hl_targets targets;
    if (!(name ? hl_view_find(view, hl_span_of(name), &targets) : hl_view_cores(view, &targets)))
        return false;
    /* Of a hybrid CPU's cores, the kernel gives such an event to the one with the raw type. */
    for (size_t i = 0; i < targets.count; i++)
        if (i == 0 || (targets.items[i]->type_known && targets.items[i]->type == HL_TYPE_RAW))
            *target = *targets.items[i];
    return true;
}

bool hl_add_numbers(struct hl_request *request, uint32_t type, uint64_t config,
                    const struct hl_terms *terms)
{
    struct hl_event_target target = {0};
    if (!find_target_of_type(&request->encoder->view, type, &target))
        return hl_fail_memory(request->scanner.error);
    target.type = type;
    target.type_known = true;
    return hl_build_event(request, &target, &(struct hl_definition){.config = config}, terms);
}

enum hl_read_verdict hl_read_entry(struct hl_request *request, const char *place,
                                   const struct hl_catalog_event *entry,
                                   const struct hl_terms *terms)
{
    enum hl_attr_type type;
    if (hl_entry_is_generic(entry, &type))
        return hl_read_if(
            hl_add_generic(request, type, entry->term_count ? entry->terms[0].value : 0, terms));

    struct hl_targets targets;
    if (!hl_view_targets_of(&request->encoder->view, entry->pmu, &targets))
        return out_of_memory(request);
    size_t first = request->list->events.count;
    for (size_t i = 0; i < targets.count; i++) {
        const struct hl_event_target *target = targets.items[i];
        struct hl_definition definition = {.place = place, .entry = entry};
        if (target->real && (entry->flags & HL_CATALOG_KERNEL_ALIAS)) {
            definition.entry = NULL;
            definition.alias = hl_pmu_alias(target->real, hl_span_of(entry->name));
            if (!definition.alias)
                continue;
        } else if (*entry->compat && !hl_target_counts(target, entry)) {
            continue;
        }
        if (!hl_build_event(request, target, &definition, terms))
            return HL_READ_FAILED;
    }
    return done_if_added(request, first);
}

/* Names that mean the same on every machine, whatever a PMU calls its own events. */
static bool is_universal(const struct hl_catalog_event *entry)
{
    enum hl_attr_type type;
    return hl_entry_is_generic(entry, &type) ||
           (entry->pmu[0] == 's' && strcmp(entry->pmu, "software") == 0);
}

bool hl_needs_its_pmu(const struct hl_catalog_event *entry)
{
    return entry->pmu[0] == 't' && strcmp(entry->pmu, "tool") == 0 &&
           strcmp(entry->name, "slots") == 0;
}

static bool add_on_mixed_cores(struct hl_request *request, struct hl_span name,
                               const struct hl_terms *terms)
{
    struct hl_targets cores = request->encoder->view.cores;
    for (size_t i = 0; i < cores.count; i++) {
        struct hl_catalog_event entry;
        struct hl_definition definition;
        if (hl_find_definition(cores.items[i], name, &entry, &definition) &&
            !hl_build_event(request, cores.items[i], &definition, terms))
            return false;
    }
    return true;
}

/* The built-in tables come first here, since each look into the imported ones is a page fault. */
static bool find_universal(const struct hl_model *model, struct hl_span name,
                           struct hl_catalog_event *entry)
{
    struct hl_event_search search;
    if (memchr(name.text, '.', name.length))
        return false;
    hl_search_events(&search, model, name, (struct hl_span){"", 0}, HL_SPELLING_LIBPFM);
    return hl_search_next_event(&search, entry) && is_universal(entry);
}

static enum hl_read_verdict read_catalog_name(struct hl_request *request, struct hl_span name,
                                              const struct hl_terms *terms)
{
    struct hl_view *view = &request->encoder->view;
    size_t first = request->list->events.count;
    struct hl_event_search search;
    struct hl_catalog_event entry;
    struct hl_targets cores;
    if (find_universal(&view->model, name, &entry))
        return hl_read_entry(request, name.text, &entry, terms);
    hl_search_events(&search, &view->model, name, (struct hl_span){"", 0}, HL_SPELLING_VENDOR);
    while (hl_search_next_event(&search, &entry)) {
        if (is_universal(&entry)) {
            request->list->events.count = first;
            return hl_read_entry(request, name.text, &entry, terms);
        }
        if (!hl_view_cores(view, &cores))
            return out_of_memory(request);
        bool skipped = (entry.flags & HL_CATALOG_NEEDS_MASK) || hl_needs_its_pmu(&entry) ||
                       (view->mixed_cores && *entry.pmu == '\0');
        size_t before = request->list->events.count;
        if (!skipped && (hl_read_entry(request, name.text, &entry, terms) == HL_READ_FAILED ||
                         !hl_note_missing_bits(request, &entry, before)))
            return HL_READ_FAILED;
    }
    if (!hl_view_cores(view, &cores))
        return out_of_memory(request);
    if (view->mixed_cores && !add_on_mixed_cores(request, name, terms))
        return HL_READ_FAILED;
    return done_if_added(request, first);
}

static enum hl_read_verdict read_sysfs_name(struct hl_request *request, struct hl_span name,
                                            const struct hl_terms *terms)
{
    struct hl_view *view = &request->encoder->view;
    if (!view->machine)
        return HL_READ_DECLINED;
    size_t first = request->list->events.count;
    const struct hl_pmu_list *pmus = hl_machine_pmus(view->machine);
    for (size_t i = 0; i < pmus->count; i++) {
        struct hl_definition definition = {name.text, .alias = hl_pmu_alias(pmus->items[i], name)};
        if (!definition.alias)
            continue;
        struct hl_targets targets;
        if (!hl_view_find(view, hl_span_of(pmus->items[i]->name), &targets))
            return out_of_memory(request);
        for (size_t j = 0; j < targets.count; j++)
            if (targets.items[j]->real == pmus->items[i] &&
                !hl_build_event(request, targets.items[j], &definition, terms))
                return HL_READ_FAILED;
    }
    return done_if_added(request, first);
}

static bool is_present(const struct hl_request *request, const struct hl_event *event)
{
    (void)request;
    return event->pmu_present;
}

static bool is_preferred(const struct hl_request *request, const struct hl_event *event)
{
    return request->preferred_pmu && strcmp(event->pmu, request->preferred_pmu) == 0;
}

/* Keeps the events that pass the test, unless none does. */
static void narrow(struct hl_request *request, size_t first,
                   bool (*test)(const struct hl_request *, const struct hl_event *))
{
    struct hl_event *events = request->list->events.items;
    size_t kept = first;
    for (size_t i = first; i < request->list->events.count; i++)
        if (test(request, &events[i]))
            events[kept++] = events[i];
    if (kept > first)
        request->list->events.count = kept;
}

static int compare_pmus(const void *left, const void *right)
{
    return strverscmp(((const struct hl_event *)left)->pmu, ((const struct hl_event *)right)->pmu);
}

void hl_choose_expansions(struct hl_request *request, size_t first)
{
    if (request->list->events.count - first < 2)
        return;
    narrow(request, first, is_preferred);
    narrow(request, first, is_present);

    struct hl_event *events = request->list->events.items;
    hl_sort(events + first, request->list->events.count - first, sizeof(*events), compare_pmus);
    for (size_t i = first; i < request->list->events.count; i++)
        events[i].leader = i;
}

enum hl_read_verdict hl_read_name(struct hl_request *request, struct hl_span name,
                                  const struct hl_terms *terms)
{
    size_t first = request->list->events.count;
    uint64_t config;
    enum hl_read_verdict reading = read_catalog_name(request, name, terms);
    if (reading == HL_READ_DECLINED && hl_parse_cache_event(name, &config))
        reading = hl_read_if(hl_add_generic(request, HL_TYPE_HW_CACHE, config, terms));
    /* "read" is both a number and the name of an event, but r1d1 is not worth reading sysfs for. */
    bool raw = reading == HL_READ_DECLINED && hl_parse_raw_code(name, &config);
    if (reading == HL_READ_DECLINED && !(raw && hl_is_digit(name.text[1])))
        reading = read_sysfs_name(request, name, terms);
    if (reading == HL_READ_DECLINED && raw)
        reading = hl_read_if(hl_add_numbers(request, HL_TYPE_RAW, config, terms));
    if (reading == HL_READ_DONE)
        hl_choose_expansions(request, first);
    return reading;
}

enum hl_read_verdict hl_read_pmu(struct hl_request *request, struct hl_span name,
                                 const struct hl_terms *terms)
{
    struct hl_targets targets;
    if (!hl_view_find(&request->encoder->view, name, &targets))
        return out_of_memory(request);
    if (targets.count == 0)
        return HL_READ_DECLINED;

    /* A wildcard may reach PMUs of several kinds, and is content if the terms suit some. */
    size_t first = request->list->events.count;
    for (size_t i = 0; i < targets.count; i++) {
        size_t before = request->list->events.count;
        if (hl_build_event(request, targets.items[i], NULL, terms))
            continue;
        enum hl_error_kind kind = request->scanner.error->kind;
        if (kind == HL_ERROR_MEMORY || kind == HL_ERROR_LIMIT)
            return HL_READ_FAILED;
        request->list->events.count = before;
    }
    return hl_read_if(request->list->events.count > first);
}
