#include "browse/metrics.h"

#include "browse/presence.h"
#include "catalog/events.h"
#include "catalog/metrics.h"
#include "metric/event_key.h"
#include "metric/model.h"

static const struct hl_column columns[] = {
    {"name"},      {"groups"}, {"pmu"},  {"source"}, {"description"}, {"details"}, {"formula"},
    {"threshold"}, {"scale"},  {"unit"}, {"events"}, {"available"},   {"note"},
};

static const struct hl_column event_columns[] = {{"name"}, {"description"}};

struct lister {
    const struct hl_query *query;
    const struct hl_model *model;
    struct hl_metric_library library;
    struct hl_event_list encoded;
    struct hl_table *table;
};

static const char *describe_event(const struct hl_model *model, const char *event, const char *pmu)
{
    struct hl_arena arena = {0};
    struct hl_event_key key;
    hl_event_key_parse(event, NULL, &arena, &key);
    hl_arena_free(&arena);

    struct hl_span name, modifiers;
    hl_span_cut(key.written_name, ':', &name, &modifiers);
    struct hl_event_search search;
    struct hl_catalog_event entry;
    const char *description = NULL;
    hl_search_events(&search, model, name, hl_span_of(""), HL_SPELLING_VENDOR);
    while (hl_search_next_event(&search, &entry)) {
        if (!description || (pmu && strcmp(pmu, entry.pmu) == 0))
            description = entry.description;
    }
    return description;
}

static bool can_count_event(struct lister *lister, const char *event, const char *pmu)
{
    struct hl_error ignored;
    hl_event_list_clear(&lister->encoded);
    if (!hl_encode_on(lister->query->encoder, pmu, event, &lister->encoded, &ignored))
        return false;
    const struct hl_event *first = &lister->encoded.events.items[0];
    return !hl_obstacle_on_pmu(lister->query, first->pmu_present, first->kind == HL_EVENT_UNCORE);
}

static struct hl_table *list_inputs(struct lister *lister, const struct hl_metric *metric,
                                    bool *available)
{
    struct hl_table *events = hl_table_new(event_columns, HL_COUNT(event_columns));
    for (size_t i = 0; i < metric->event_count; i++) {
        const char *event = metric->events[i];
        hl_table_add(events, hl_text(event),
                     hl_text_unless_empty(describe_event(lister->model, event, metric->pmu)));
        *available = *available && can_count_event(lister, event, metric->pmu);
    }
    return events;
}

static void add_row(struct lister *lister, const struct hl_catalog_metric *entry)
{
    struct hl_metric_set set = {.context = hl_metric_context_make()};
    hl_metric_context_use_encoder(&set.context, lister->query->encoder);
    uint32_t index =
        hl_metric_library_find(&lister->library, entry->name, *entry->pmu ? entry->pmu : NULL);
    struct hl_error fault = {.message = ""};
    bool compiled = index != HL_NO_NAME &&
                    hl_metric_set_add_entry(&set, &lister->library, index, &fault) &&
                    set.metrics.count > 0;
    lister->table->failed |= !compiled && fault.kind == HL_ERROR_MEMORY;

    const struct hl_metric *metric = compiled ? &set.metrics.items[0] : &(struct hl_metric){0};
    bool available = compiled && *entry->formula;
    struct hl_table *events = list_inputs(lister, metric, &available);
    hl_table_add(lister->table, hl_text(entry->name), hl_text_unless_empty(entry->groups),
                 hl_text_unless_empty(entry->pmu),
                 hl_text(entry->imported ? "imported" : "built-in"),
                 hl_text_unless_empty(entry->description), hl_text_unless_empty(entry->details),
                 hl_text_unless_empty(entry->formula), hl_text_unless_empty(entry->threshold),
                 compiled ? hl_real(metric->scale) : HL_NULL, hl_text_unless_empty(metric->unit),
                 hl_detail(events), hl_boolean(available),
                 hl_text_unless_empty(compiled ? entry->note : fault.message));
    hl_metric_set_free(&set);
}

/* A pattern that is the name of a group or metric lists that and nothing else. */
static bool is_listed(const struct lister *lister, const struct hl_catalog_metric *entry,
                      uint32_t index, bool is_exact)
{
    const struct hl_query *query = lister->query;
    if (is_exact)
        return (index != HL_NO_NAME &&
                hl_metric_library_selects(&lister->library, index, query->pattern)) ||
               hl_equal_ignoring_case(entry->name, query->pattern);
    if (*entry->compat && !query->pattern && !hl_present_pmu(query, entry->pmu, entry->compat))
        return false;
    const char *const texts[] = {entry->name, entry->groups, entry->description, entry->details,
                                 entry->formula};
    return hl_query_matches(query, texts, HL_COUNT(texts));
}

static void add_rows(struct lister *lister)
{
    const char *pattern = lister->query->pattern;
    struct hl_catalog_group group;
    bool wants_group = pattern && hl_model_find_group(lister->model, hl_span_of(pattern), &group);
    struct hl_catalog_metric entry;
    bool is_exact =
        wants_group ||
        (pattern && hl_model_find_metric(lister->model, hl_span_of(pattern), 0, &entry));
    for (size_t at = 0; hl_model_next_metric(lister->model, &at, &entry);) {
        /* The library has completed the top-down groups. */
        uint32_t index =
            hl_metric_library_find(&lister->library, entry.name, *entry.pmu ? entry.pmu : NULL);
        if (index != HL_NO_NAME && !*entry.compat &&
            lister->library.entries.items[index].definition.groups)
            entry.groups = lister->library.entries.items[index].definition.groups;
        if (is_listed(lister, &entry, index, is_exact))
            add_row(lister, &entry);
    }
    hl_query_add_facts(lister->query, lister->table);
    hl_table_add_fact(lister->table, (struct hl_column){"group", "Group", HL_COLUMN_DATA_ONLY},
                      hl_text(wants_group ? group.description : NULL));
}

struct hl_table *hl_list_metrics(const struct hl_query *query, struct hl_error *error)
{
    struct lister lister = {.query = query, .model = hl_encoder_model(query->encoder)};
    if (hl_metric_library_add_model(&lister.library, lister.model, error))
        lister.table = hl_table_new(columns, HL_COUNT(columns));
    if (lister.table)
        add_rows(&lister);
    hl_metric_library_free(&lister.library);
    hl_event_list_free(&lister.encoded);
    return hl_table_finish(lister.table, error);
}
