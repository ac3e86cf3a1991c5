#include "browse/models.h"

#include "base/buffer.h"
#include "catalog/events.h"
#include "catalog/metrics.h"
#include "catalog/pmus.h"

static const struct hl_column columns[] = {
    {"name", "Model"},
    {"architecture", "Architecture"},
    {"libpfm", "libpfm4"},
    {"events", "Events"},
    {"metrics", "Metrics"},
    {"imported", "Imported"},
    {"description", "Description"},
    {"identifiers", "Identifiers", HL_COLUMN_DATA_ONLY},
};

/* Its own: without the kernel's generic events and aliases, or the devices of particular boards. */
static uint64_t count_events(const struct hl_model *model)
{
    uint64_t count = 0;
    struct hl_catalog_event event;
    struct hl_catalog_pmu pmu;
    const char *known_pmu = NULL;
    bool is_generic = false;
    for (size_t i = 0; hl_model_event(model, i, &event); i++) {
        if (event.pmu != known_pmu)
            is_generic = strcmp(event.pmu, "software") == 0 ||
                         (hl_model_find_pmu(model, hl_span_of(event.pmu), &pmu) &&
                          pmu.flags & HL_CATALOG_PMU_GENERIC);
        known_pmu = event.pmu;
        count += !is_generic && !*event.compat &&
                 !(event.flags & (HL_CATALOG_NEEDS_MASK | HL_CATALOG_KERNEL_ALIAS)) &&
                 (event.imported || !hl_model_hides_event(model, &event, HL_SPELLING_VENDOR));
    }
    return count;
}

static uint64_t count_metrics(const struct hl_model *model)
{
    uint64_t count = 0;
    struct hl_catalog_metric metric;
    for (size_t at = 0; hl_model_next_metric(model, &at, &metric);)
        count += !*metric.compat;
    return count;
}

static void add_word(struct hl_buffer *words, const char *word)
{
    hl_buffer_add_text(words, words->size > 0 ? " " : "");
    hl_buffer_add_text(words, word);
}

static void add_row(const struct hl_query *query, const struct hl_model *model,
                    struct hl_table *table)
{
    struct hl_buffer core_names = {0};
    struct hl_libpfm_name name;
    struct hl_catalog_pmu pmu;
    for (size_t i = 0; hl_model_libpfm_name(model, i, &name); i++) {
        if (hl_model_find_pmu(model, hl_span_of(name.pmu), &pmu) && pmu.flags & HL_CATALOG_PMU_CORE)
            add_word(&core_names, name.name);
    }
    struct hl_buffer identifiers = {0};
    const char *identifier;
    for (size_t i = 0; (identifier = hl_model_identifier(model, i)); i++)
        add_word(&identifiers, identifier);

    const char *libpfm = hl_buffer_string(&core_names);
    const char *const texts[] = {model->name, model->architecture, model->description, libpfm,
                                 hl_buffer_string(&identifiers)};
    if (hl_query_matches(query, texts, HL_COUNT(texts)))
        hl_table_add(table, hl_text(model->name), hl_text_unless_empty(model->architecture),
                     hl_text_unless_empty(libpfm), hl_unsigned(count_events(model)),
                     hl_unsigned(count_metrics(model)), hl_boolean(*model->vendor_table),
                     hl_text_unless_empty(model->description),
                     hl_text_unless_empty(hl_buffer_string(&identifiers)));
    table->failed |= core_names.failed || identifiers.failed;
    hl_buffer_free(&core_names);
    hl_buffer_free(&identifiers);
}

struct hl_table *hl_list_models(const struct hl_query *query, struct hl_error *error)
{
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    const struct hl_catalog *catalog = hl_encoder_model(query->encoder)->catalog;
    struct hl_model model;
    for (size_t at = 0; table && hl_catalog_next_model(catalog, &at, &model);)
        add_row(query, &model, table);
    hl_table_add_fact(table, (struct hl_column){"model", "In use"},
                      hl_text(hl_encoder_model(query->encoder)->name));
    hl_add_origin_facts(catalog, table);
    return hl_table_finish(table, error);
}
