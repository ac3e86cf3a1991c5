#include "browse/kernel_events.h"

/* The rows for what the kernel offers beside the catalog's events. */
#include "browse/presence.h"
#include "catalog/events.h"
#include "catalog/pmus.h"
#include "machine/tracepoint.h"

/* uncore_imc_3 without its instance. A core PMU keeps its whole name. */
static size_t unit_length(const struct hl_pmu *pmu)
{
    size_t whole = strlen(pmu->name);
    size_t length = whole;
    while (length > 0 && hl_is_digit(pmu->name[length - 1]))
        length--;
    bool is_numbered = length > 1 && length < whole && pmu->name[length - 1] == '_';
    return is_numbered && !pmu->is_core ? length - 1 : whole;
}

/* False when the catalog's row for this name is in the listing already. */
static bool describe_alias(const struct hl_query *query, const struct hl_pmu *pmu,
                           struct hl_event_row *row)
{
    struct hl_event_search search;
    struct hl_catalog_event entry;
    hl_search_events(&search, hl_encoder_model(query->encoder), hl_span_of(row->name),
                     hl_span_of(""), HL_SPELLING_VENDOR);
    while (hl_search_next_event(&search, &entry)) {
        bool is_for_cores = !*entry.pmu || strcmp(entry.pmu, "hardware") == 0;
        if (is_for_cores ? !pmu->is_core : !hl_pmu_name_matches(entry.pmu, hl_span_of(pmu->name)))
            continue;
        row->description = entry.description;
        row->flags = entry.flags;
        return entry.flags & (HL_CATALOG_KERNEL_ALIAS | HL_CATALOG_NEEDS_MASK);
    }
    return true;
}

static void add_aliases(struct hl_event_rows *rows, const struct hl_pmu *pmu, const char *unit)
{
    const struct hl_pmu_aliases *aliases = hl_pmu_aliases(pmu);
    for (size_t i = 0; i < aliases->count; i++) {
        struct hl_event_row row = {
            .name = aliases->items[i].name,
            .pmu = unit,
            .topic = "kernel",
            .terms = aliases->items[i].terms,
            .source = "kernel",
            .obstacle = hl_obstacle_on_pmu(rows->query, true, pmu->is_uncore),
        };
        if (describe_alias(rows->query, pmu, &row))
            hl_event_rows_add(rows, row);
    }
}

static void add_sysfs_events(struct hl_event_rows *rows)
{
    const struct hl_pmu_list *pmus = hl_machine_pmus(rows->query->machine);
    struct hl_names units = {0};
    for (size_t i = 0; i < pmus->count && !rows->table->failed; i++) {
        const struct hl_pmu *pmu = pmus->items[i];
        size_t length = unit_length(pmu);
        if (hl_names_find(&units, pmu->name, length) != HL_NO_NAME)
            continue;
        const char *unit = hl_arena_substring(&rows->table->arena, pmu->name, length);
        if (unit && hl_names_add(&units, pmu->name, length) != HL_NO_NAME)
            add_aliases(rows, pmu, unit);
        else
            rows->table->failed = true;
    }
    hl_names_free(&units);
}

/* IBS and SPE have no events: they are opened by their own name, with terms. */
static bool only_samples(const struct hl_catalog_pmu *pmu)
{
    struct hl_catalog_field field;
    return pmu->field_count > 0 && !hl_catalog_pmu_find_field(pmu, hl_span_of("event"), &field) &&
           !(pmu->flags & HL_CATALOG_PMU_UNCORE);
}

static void add_sampling_pmu(struct hl_event_rows *rows, const struct hl_catalog_pmu *pmu)
{
    struct hl_buffer text = {0};
    struct hl_event_row row = {.pmu = pmu->name, .topic = "sampling", .source = "built-in"};
    hl_buffer_format(&text, "%s//", pmu->name);
    row.name = hl_event_rows_keep(rows, &text);

    struct hl_catalog_field field;
    hl_buffer_format(&text, "%s Its terms are", pmu->description);
    for (size_t i = 0; hl_catalog_pmu_field(pmu, i, &field); i++)
        hl_buffer_format(&text, " %s%c", field.name, i + 1 < pmu->field_count ? ',' : '.');
    row.description = hl_event_rows_keep(rows, &text);
    for (size_t i = 0; hl_catalog_pmu_field(pmu, i, &field); i++)
        hl_buffer_format(&text, "%s%s: %s", i > 0 ? " " : "", field.name, field.description);
    row.details = hl_event_rows_keep(rows, &text);

    const struct hl_query *query = rows->query;
    row.obstacle = hl_obstacle_on_pmu(query, hl_present_pmu(query, pmu->name, "") != NULL, false);
    hl_event_rows_add(rows, row);
    hl_buffer_free(&text);
}

/* There are thousands, and each costs a file to read, so they come only on request. */
static void add_tracepoints(struct hl_event_rows *rows, struct hl_warnings *warnings)
{
    const struct hl_query *query = rows->query;
    bool wants_all = query->pattern && hl_equal_ignoring_case(query->pattern, "tracepoint");
    const char *colon = query->pattern ? strchr(query->pattern, ':') : NULL;
    if (!wants_all && (!colon || colon[1] == ':'))
        return;

    struct hl_span any = hl_span_of("*");
    struct hl_span system =
        colon ? (struct hl_span){query->pattern, (size_t)(colon - query->pattern)} : any;
    struct hl_tracepoints found = {0};
    struct hl_error error;
    if (!hl_machine_find_tracepoints(query->machine, system, any, &found, &rows->table->arena,
                                     &error) &&
        error.kind != HL_ERROR_NOT_FOUND && rows->places.count == 0)
        hl_warn(warnings, "%s", error.message);
    for (size_t i = 0; i < found.count; i++) {
        struct hl_event_row row = {
            .name = found.items[i].name,
            .pmu = "tracepoint",
            .topic = "tracepoint",
            .source = "kernel",
            .obstacle = hl_obstacle_on_pmu(query, true, false),
        };
        hl_event_rows_add(rows, row);
    }
    hl_array_free(&found);
}

void hl_add_kernel_events(struct hl_event_rows *rows, struct hl_warnings *warnings)
{
    const struct hl_model *model = hl_encoder_model(rows->query->encoder);
    struct hl_catalog_pmu pmu;
    for (size_t i = 0; hl_model_pmu(model, i, &pmu); i++) {
        if (only_samples(&pmu))
            add_sampling_pmu(rows, &pmu);
    }
    if (!hl_encoder_is_foreign(rows->query->encoder))
        add_sysfs_events(rows);
    add_tracepoints(rows, warnings);
}
