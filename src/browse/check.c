#include "browse/check.h"

#include "base/map.h"
#include "browse/query.h"
#include "catalog/events.h"
#include "catalog/metrics.h"
#include "catalog/pmus.h"
#include "event/target.h"
#include "metric/check.h"
#include "metric/model.h"

static const struct hl_column columns[] = {
    {"model", "Model"},   {"severity", "Severity"}, {"kind", "Kind"},
    {"source", "Source"}, {"name", "Name"},         {"problem", "Problem"},
};

/*
 * An error is an entry that is wrong on any machine. A warning is one that is only redundant, or
 * that needs something which the tables lack and a real machine may have.
 */
enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

struct finding {
    enum severity severity;
    const char *kind;
    const char *name;
    bool imported;
    const char *problem;
};

struct checker {
    struct hl_table *table;
    const struct hl_model *model;
    struct hl_encoder *encoder;
    struct hl_event_list encoded;
    struct hl_metric_library library;
    struct hl_map seen; /* models share tables, so entries and findings come up again */
    uint64_t models;
    uint64_t events;
    uint64_t metrics;
    uint64_t errors;
};

/* Stored text is known by its address. */
static bool is_new(struct checker *checker, const void *first, const void *second, uint64_t third)
{
    const uint64_t key[] = {(uintptr_t)first, (uintptr_t)second, third};
    bool added = false;
    checker->table->failed |= !hl_map_insert(&checker->seen, key, &added);
    return added;
}

static void report(struct checker *checker, struct finding finding)
{
    bool is_error = finding.severity == SEVERITY_ERROR;
    checker->errors += is_error;
    hl_table_add(checker->table, hl_text(checker->model->name),
                 hl_text(is_error ? "error" : "warning"), hl_text(finding.kind),
                 hl_text(finding.imported ? "imported" : "built-in"), hl_text(finding.name),
                 hl_text(finding.problem));
}

static void report_event(struct checker *checker, const struct hl_catalog_event *entry,
                         enum severity severity, const char *problem)
{
    report(checker, (struct finding){entry->imported ? severity : SEVERITY_ERROR, "event",
                                     entry->name, entry->imported, problem});
}

/* A term for a whole word claims only the bits that it sets. */
static bool bits_of(const struct hl_catalog_pmu *pmu, const struct hl_catalog_term *term,
                    struct hl_catalog_field *field)
{
    if (hl_catalog_pmu_find_field(pmu, hl_span_of(term->name), field))
        return term->value != 0;
    int word = hl_config_word(hl_span_of(term->name));
    *field = (struct hl_catalog_field){.word = (unsigned)word, .bits = term->value};
    return word >= 0;
}

static void check_overlap(struct checker *checker, const struct hl_catalog_event *entry)
{
    struct hl_catalog_pmu pmu;
    if (!hl_model_find_pmu(checker->model, hl_span_of(entry->pmu), &pmu))
        return;
    struct hl_catalog_field fields[HL_CATALOG_MOST_TERMS];
    for (unsigned i = 0; i < entry->term_count; i++) {
        if (!bits_of(&pmu, &entry->terms[i], &fields[i]))
            fields[i].bits = 0;
        for (unsigned j = 0; j < i; j++) {
            if (fields[i].word != fields[j].word || !(fields[i].bits & fields[j].bits))
                continue;
            struct hl_error problem;
            hl_error_set(&problem, HL_ERROR_INPUT, HL_NO_POSITION, "the terms %s and %s overlap",
                         entry->terms[j].name, entry->terms[i].name);
            report_event(checker, entry, SEVERITY_ERROR, problem.message);
        }
    }
}

static bool have_same_terms(const struct hl_catalog_event *left,
                            const struct hl_catalog_event *right)
{
    if (left->term_count != right->term_count)
        return false;
    for (unsigned i = 0; i < left->term_count; i++) {
        if (strcmp(left->terms[i].name, right->terms[i].name) != 0 ||
            left->terms[i].value != right->terms[i].value)
            return false;
    }
    return true;
}

static void check_duplicate(struct checker *checker, const struct hl_catalog_event *entry)
{
    struct hl_event_search search;
    struct hl_catalog_event first;
    hl_search_events(&search, checker->model, hl_span_of(entry->name), hl_span_of(""),
                     entry->imported ? HL_SPELLING_VENDOR : HL_SPELLING_LIBPFM);
    while (hl_search_next_event(&search, &first)) {
        if (first.place.image != entry->place.image || first.place.table != entry->place.table ||
            first.place.first_part >= entry->place.first_part || first.pmu != entry->pmu ||
            first.compat != entry->compat)
            continue;
        /* Tables list A.B.C beside A.B_C on purpose, and to a search those are one name. */
        if (!have_same_terms(&first, entry))
            report_event(checker, entry, SEVERITY_ERROR,
                         "a duplicate, with another encoding; the first is used");
        else if (hl_equal_ignoring_case(first.name, entry->name))
            report_event(checker, entry, SEVERITY_WARNING, "a duplicate, with the same encoding");
        return;
    }
}

static void check_encoding(struct checker *checker, const struct hl_catalog_event *entry)
{
    struct hl_error problem;
    hl_event_list_clear(&checker->encoded);
    /* Users must be able to type the name too. Some of the tool PMU's are only for formulas. */
    if (hl_encode_entry(checker->encoder, entry, &checker->encoded, &problem) &&
        (strcmp(entry->pmu, "tool") == 0 ||
         hl_encode(checker->encoder, entry->name, &checker->encoded, &problem)))
        return;
    checker->table->failed |= problem.kind == HL_ERROR_MEMORY;
    struct hl_catalog_pmu pmu;
    bool has_format = hl_model_find_pmu(checker->model, hl_span_of(entry->pmu), &pmu);
    report_event(checker, entry, has_format ? SEVERITY_ERROR : SEVERITY_WARNING, problem.message);
}

static void check_events(struct checker *checker)
{
    struct hl_catalog_event entry;
    for (size_t i = 0; hl_model_event(checker->model, i, &entry); i++) {
        if (entry.flags & HL_CATALOG_NEEDS_MASK)
            continue;
        /* A built-in entry is tried on each of its models, since their formats differ. */
        bool is_first_visit = is_new(checker, entry.place.image, NULL, entry.place.first_part);
        if (!is_first_visit && entry.imported)
            continue;
        checker->events += is_first_visit;
        check_encoding(checker, &entry);
        check_overlap(checker, &entry);
        check_duplicate(checker, &entry);
    }
}

static bool compiles(struct checker *checker, const struct hl_metric_definition *metric)
{
    struct hl_metric_set set = {.context = hl_metric_context_make()};
    struct hl_error ignored;
    uint32_t entry = hl_metric_library_find(&checker->library, metric->name, metric->pmu);
    bool compiled =
        entry != HL_NO_NAME && hl_metric_set_add_entry(&set, &checker->library, entry, &ignored);
    hl_metric_set_free(&set);
    return compiled;
}

static bool report_metric(void *data, const struct hl_metric_definition *metric, const char *reason)
{
    struct checker *checker = data;
    struct hl_catalog_metric entry = {0};
    hl_model_find_metric(checker->model, hl_span_of(metric->name), 0, &entry);
    bool is_shared = *entry.compat != '\0';
    if (!is_shared || is_new(checker, metric->name, metric->expression, UINT64_MAX))
        report(checker,
               (struct finding){compiles(checker, metric) ? SEVERITY_WARNING : SEVERITY_ERROR,
                                "metric", metric->name, entry.imported, reason});
    return true;
}

static void check_metric_names(struct checker *checker)
{
    struct hl_catalog_metric metric;
    for (size_t at = 0; hl_model_next_metric(checker->model, &at, &metric);) {
        struct hl_catalog_metric other;
        size_t namesakes = 0;
        for (size_t nth = 0;
             hl_model_find_metric(checker->model, hl_span_of(metric.name), nth, &other); nth++)
            namesakes += other.pmu == metric.pmu && other.compat == metric.compat;
        if (namesakes > 1 &&
            is_new(checker, metric.name, metric.pmu, *metric.compat ? 0 : checker->models))
            report(checker, (struct finding){metric.imported ? SEVERITY_WARNING : SEVERITY_ERROR,
                                             "metric", metric.name, metric.imported,
                                             "a duplicate; the first is used"});
    }
}

static bool check_model(struct checker *checker, const struct hl_model *model,
                        struct hl_error *error)
{
    checker->model = model;
    checker->encoder = hl_encoder_open(model->catalog, model, NULL, error);
    if (!checker->encoder)
        return false;
    checker->models++;
    check_events(checker);
    check_metric_names(checker);
    hl_event_list_clear(&checker->encoded);
    hl_encoder_close(checker->encoder);

    size_t metrics = 0;
    bool done = hl_metric_library_add_model(&checker->library, model, error) &&
                hl_metric_check_model(model, report_metric, checker, &metrics, error);
    hl_metric_library_free(&checker->library);
    checker->library = (struct hl_metric_library){0};
    checker->metrics += metrics;
    return done;
}

static void add_totals(const struct checker *checker, struct hl_table *table)
{
    hl_table_add_fact(table, (struct hl_column){"models", "Models"}, hl_unsigned(checker->models));
    hl_table_add_fact(table, (struct hl_column){"events", "Events"}, hl_unsigned(checker->events));
    hl_table_add_fact(table, (struct hl_column){"metrics", "Metrics, over all models"},
                      hl_unsigned(checker->metrics));
    hl_table_add_fact(table, (struct hl_column){"errors", "Errors"}, hl_unsigned(checker->errors));
}

struct hl_table *hl_catalog_check(const struct hl_catalog *catalog, const struct hl_model *only,
                                  const struct hl_progress *progress, struct hl_error *error)
{
    struct checker checker = {
        .table = hl_table_new(columns, HL_COUNT(columns)),
        .seen = hl_map_make(3, 0),
    };
    if (!checker.table)
        return hl_table_finish(NULL, error);

    bool done = !only || check_model(&checker, only, error);
    struct hl_model model;
    for (size_t at = 0; !only && done && hl_catalog_next_model(catalog, &at, &model);) {
        hl_progress_update(progress, "Checking", at, 0);
        done = check_model(&checker, &model, error);
    }
    hl_add_origin_facts(catalog, checker.table);
    add_totals(&checker, checker.table);
    hl_event_list_free(&checker.encoded);
    hl_map_free(&checker.seen);
    if (!done) {
        hl_table_free(checker.table);
        return NULL;
    }
    return hl_table_finish(checker.table, error);
}
