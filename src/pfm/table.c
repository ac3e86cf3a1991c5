#include "pfm/table.h"

#include <string.h>

#include "catalog/events.h"
#include "machine/machine.h"
#include "pfm/tracepoints.h"

/* libpfm4 offers these where the kernel names them. */
static const struct {
    const char *name;
    uint64_t config;
    const char *description;
} topdown_events[] = {
    {"slots", 0x400, "Slots for issuing micro-ops. It must lead the group of topdown- events."},
    {"topdown-retiring", 0x8000, "Slots whose work completed."},
    {"topdown-bad-spec", 0x8100, "Slots lost to work that was thrown away."},
    {"topdown-fe-bound", 0x8200, "Slots that the front end left empty."},
    {"topdown-be-bound", 0x8300, "Slots for which the back end had no room."},
};

static bool fold(struct hl_span name, char folded[HL_PFM_NAME_LIMIT])
{
    if (name.length > HL_PFM_NAME_LIMIT)
        return false;
    for (size_t i = 0; i < name.length; i++)
        folded[i] = hl_upper(name.text[i]);
    return true;
}

uint32_t hl_pfm_table_find(const struct hl_pfm_table *table, struct hl_span name)
{
    /* Most programs spell names as the tables do. */
    uint32_t place = hl_names_find(&table->names, name.text, name.length);
    char folded[HL_PFM_NAME_LIMIT];
    if (place != HL_NO_NAME || !fold(name, folded))
        return place;
    return hl_names_find(&table->names, folded, name.length);
}

/* Its key in `names` has a colon, so that only the event before it leads there. */
static bool add_namesake(struct hl_pfm_table *table, uint32_t first, struct hl_pfm_event event)
{
    char key[HL_PFM_NAME_LIMIT];
    snprintf(key, sizeof(key), "%u:%s", first, event.target->name);
    event.meant = hl_names_add(&table->names, key, strlen(key));
    if (event.meant == HL_NO_NAME || event.meant < table->events.count)
        return event.meant != HL_NO_NAME;
    event.namesake = table->events.items[first].namesake;
    table->events.items[first].namesake = event.meant;
    return hl_array_push(&table->events, event);
}

/* Of one unit's events with one name, the first stays. */
static bool add_event(struct hl_pfm_table *table, struct hl_pfm_event event)
{
    char folded[HL_PFM_NAME_LIMIT];
    struct hl_span name = hl_span_of(event.name);
    if (!fold(name, folded))
        return true;
    event.meant = hl_names_add(&table->names, folded, name.length);
    if (event.meant == HL_NO_NAME)
        return false;
    if (event.meant == table->events.count)
        return hl_array_push(&table->events, event);
    return event.target == table->events.items[event.meant].target ||
           add_namesake(table, event.meant, event);
}

static void follow_other_names(struct hl_pfm_table *table)
{
    for (size_t i = 0; i < table->events.count; i++) {
        struct hl_pfm_event *event = &table->events.items[i];
        if (!event->same_as)
            continue;
        struct hl_span name = {event->same_as, strcspn(event->same_as, ":")};
        uint32_t meant = hl_pfm_table_find(table, name);
        event->meant = meant == HL_NO_NAME ? event->meant : meant;
    }
}

static bool respell_masks(struct hl_pfm_table *table, struct hl_pfm_event *event)
{
    const struct hl_catalog_event *entry = event->entry;
    struct hl_catalog_event mask;
    for (size_t i = 0; hl_catalog_event_mask(entry, i, &mask); i++) {
        if (!strchr(mask.mask, '.'))
            continue;
        if (!event->mask_names)
            event->mask_names = hl_arena_alloc(&table->arena, entry->mask_count, sizeof(char *));
        char *name = hl_arena_string(&table->arena, mask.mask);
        if (!event->mask_names || !name)
            return false;
        for (char *dot = name; (dot = strchr(dot, '.'));)
            *dot = '_';
        event->mask_names[i] = name;
    }
    return true;
}

static bool add_entry(struct hl_pfm_table *table, const struct hl_pfm_pmu *pmu,
                      const struct hl_event_target *target, const struct hl_catalog_event *entry)
{
    struct hl_pfm_event event = {
        .target = target,
        .name = entry->name,
        .description = entry->description,
        .same_as = *entry->same_as ? entry->same_as : NULL,
        /* libpfm4 4.13 refuses these without a mask, where our own encoder takes the default. */
        .ignores_default_mask =
            pmu->number == PFM_PMU_INTEL_SPR && (strcmp(entry->name, "BR_INST_RETIRED") == 0 ||
                                                 strcmp(entry->name, "BR_MISP_RETIRED") == 0),
        .entry = hl_arena_copy(&table->arena, entry, sizeof(*entry)),
    };
    return event.entry && respell_masks(table, &event) && add_event(table, event);
}

bool hl_pfm_event_mask(const struct hl_pfm_event *event, size_t index,
                       struct hl_catalog_event *mask)
{
    return hl_catalog_event_mask(event->entry, index, mask) ||
           (event->more_masks &&
            hl_catalog_event_mask(event->more_masks, index - event->entry->mask_count, mask));
}

/* PAPI takes no mask that its event does not list. */
static bool attach_more_masks(struct hl_pfm_table *table)
{
    struct hl_catalog_event entry;
    for (size_t i = 0; hl_model_event(&table->view.model, i, &entry) && !entry.imported;
         i += 1 + entry.mask_count) {
        uint32_t place = hl_pfm_table_find(table, hl_span_of(entry.name));
        if (!(entry.flags & HL_CATALOG_ADDS_MASKS) || place == HL_NO_NAME)
            continue;
        table->events.items[place].more_masks = hl_arena_copy(&table->arena, &entry, sizeof(entry));
        if (!table->events.items[place].more_masks)
            return false;
    }
    return true;
}

/* With `hidden`, those of the CPU's other units too, since perf's names do not tell the unit. */
static bool add_entries(struct hl_pfm_table *table, const struct hl_pfm_pmu *pmu,
                        const struct hl_event_target *own, bool hidden)
{
    unsigned unwanted = HL_CATALOG_KERNEL_ALIAS | HL_CATALOG_ADDS_MASKS |
                        (*table->view.model.vendor_table ? 0 : HL_CATALOG_BESIDE_VENDORS);
    bool lists_vendors = pmu->family && !(pmu->family->flags & HL_FAMILY_EXACT);
    /* Each event is followed by its masks. */
    struct hl_catalog_event entry;
    for (size_t i = 0; hl_model_event(&table->view.model, i, &entry); i += 1 + entry.mask_count) {
        if ((entry.flags & unwanted) || (entry.imported && !hidden && !lists_vendors))
            continue;
        struct hl_targets targets = {&own, 1};
        if (!hl_target_counts(own, &entry)) {
            if (!hidden || own->kind != HL_EVENT_CORE || *entry.compat)
                continue;
            if (!hl_view_targets_of(&table->view, entry.pmu, &targets))
                return false;
            if (targets.items[0]->kind != HL_EVENT_UNCORE || !entry.imported)
                continue;
        }
        if (!add_entry(table, pmu, targets.items[0], &entry))
            return false;
    }
    return true;
}

static bool add_catalog_events(struct hl_pfm_table *table, const struct hl_pfm_library *library,
                               const struct hl_pfm_pmu *pmu)
{
    struct hl_libpfm_name meaning;
    struct hl_targets targets;
    if (!hl_pfm_meaning(library, pmu, &table->view.model, &meaning))
        return true;
    if (!hl_view_targets_of(&table->view, meaning.pmu, &targets) ||
        (pmu->family && !add_entries(table, pmu, targets.items[0], false)))
        return false;
    table->listed_count = table->events.count;
    return add_entries(table, pmu, targets.items[0], true) && attach_more_masks(table);
}

static bool add_generic(struct hl_pfm_table *table, const struct hl_generic_event *event,
                        const char *description)
{
    return event && add_event(table, (struct hl_pfm_event){.name = event->name.text,
                                                           .description = description,
                                                           .same_as = event->same_as,
                                                           .generic = event});
}

static bool add_copy(struct hl_pfm_table *table, struct hl_generic_event event,
                     const char *description)
{
    return event.name.text &&
           add_generic(table, hl_arena_copy(&table->arena, &event, sizeof(event)), description);
}

static const char *describe(const struct hl_model *model, const struct hl_generic_event *event)
{
    struct hl_event_search search;
    struct hl_catalog_event entry;
    hl_search_events(&search, model, event->name, (struct hl_span){"", 0}, HL_SPELLING_LIBPFM);
    return hl_search_next_event(&search, &entry)
               ? entry.description
               : "Accesses to this cache or predictor. The masks choose their kind and outcome.";
}

static bool add_tracepoints(struct hl_pfm_table *table, struct hl_machine *machine)
{
    struct hl_string_list names = {0};
    bool added = hl_pfm_list_systems(machine, &table->arena, &names);
    for (size_t i = 0; added && i < names.count; i++) {
        struct hl_generic_event unread = {hl_span_of(names.items[i]), .type = HL_TYPE_TRACEPOINT};
        struct hl_generic_event *system = hl_arena_copy(&table->arena, &unread, sizeof(unread));
        added = system &&
                add_event(table, (struct hl_pfm_event){.name = names.items[i],
                                                       .description = "Tracepoints of the kernel.",
                                                       .generic = system,
                                                       .system = system});
    }
    hl_array_free(&names);
    return added;
}

static bool add_kernel_events(struct hl_pfm_table *table, const struct hl_pfm_library *library)
{
    hl_model_generic(library->catalog, &table->view.model);
    for (size_t i = 0; i < hl_generic_event_count; i++)
        if (!add_generic(table, &hl_generic_events[i],
                         describe(&table->view.model, &hl_generic_events[i])))
            return false;
    if (!add_tracepoints(table, library->machine))
        return false;

    const struct hl_pmu *cpu = hl_machine_pmu(library->machine, hl_span_of("cpu"));
    for (size_t i = 0; cpu && i < HL_COUNT(topdown_events); i++) {
        struct hl_generic_event event = {hl_span_of(topdown_events[i].name),
                                         topdown_events[i].config, .type = HL_TYPE_RAW};
        if (hl_pmu_alias(cpu, event.name) && !add_copy(table, event, topdown_events[i].description))
            return false;
    }
    return true;
}

static struct hl_pfm_table *make_table(const struct hl_pfm_library *library,
                                       const struct hl_pfm_pmu *pmu)
{
    struct hl_pfm_table *table = calloc(1, sizeof(*table));
    struct hl_generic_event raw;
    bool filled = table != NULL;
    bool is_kernels = pmu->type == PFM_PMU_TYPE_OS_GENERIC;
    if (filled && is_kernels && pmu->number == PFM_PMU_PERF_EVENT_RAW)
        filled = hl_make_raw_event(hl_span_of("r0"), &raw) &&
                 add_copy(table, raw, "Any core event: r, then its config in hexadecimal.");
    else if (filled && is_kernels)
        filled = add_kernel_events(table, library);
    else if (filled)
        filled = add_catalog_events(table, library, pmu);

    if (!filled) {
        hl_pfm_table_free(table);
        return NULL;
    }
    if (is_kernels)
        table->listed_count = table->events.count;
    follow_other_names(table);
    return table;
}

const struct hl_pfm_table *hl_pfm_table(struct hl_pfm_library *library,
                                        const struct hl_pfm_pmu *pmu)
{
    struct hl_pfm_table *_Atomic *slot = &library->tables[pmu->table_number];
    struct hl_pfm_table *table = atomic_load_explicit(slot, memory_order_acquire);
    if (HL_LIKELY(table))
        return table;

    pthread_mutex_lock(&library->table_lock);
    table = atomic_load_explicit(slot, memory_order_relaxed);
    if (!table) {
        table = make_table(library, pmu);
        atomic_store_explicit(slot, table, memory_order_release);
    }
    pthread_mutex_unlock(&library->table_lock);
    return table;
}

const struct hl_pfm_event *hl_pfm_whole_event(struct hl_pfm_library *library,
                                              const struct hl_pfm_pmu *pmu, size_t place)
{
    struct hl_pfm_table *table = library->tables[pmu->table_number];
    struct hl_pfm_event *event = &table->events.items[place];
    if (HL_LIKELY(!event->system))
        return event;
    pthread_mutex_lock(&library->table_lock);
    bool has_masks =
        event->has_masks || hl_pfm_read_system(library->machine, &table->arena, event->system);
    event->has_masks = has_masks;
    pthread_mutex_unlock(&library->table_lock);
    return has_masks ? event : NULL;
}

void hl_pfm_table_free(struct hl_pfm_table *table)
{
    if (!table)
        return;
    hl_array_free(&table->events);
    hl_names_free(&table->names);
    hl_view_free(&table->view);
    hl_arena_free(&table->arena);
    free(table);
}
