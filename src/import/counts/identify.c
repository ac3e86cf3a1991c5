#include "import/counts/identify.h"

#include <math.h>
#include <string.h>

#include "catalog/events.h"
#include "import/counts/infer.h"
#include "metric/evaluator.h"
#include "metric/event_key.h"
#include "metric/model.h"

/* perf rounds what it prints, and its formulas change a little from version to version. */
#define PRINTED_TOLERANCE 0.02

struct metric_value {
    uint32_t name;
    double value;
};

struct candidate {
    struct hl_model model;
    size_t fit;
    HL_ARRAY(struct metric_value) values;
};

struct search {
    const struct hl_catalog *catalog;
    const struct hl_counts_snapshot *snapshot;
    struct hl_names events; /* in the counts, less those that every CPU has */
    struct hl_names metrics;
    HL_ARRAY(struct candidate) candidates;
};

static bool has_event(const struct hl_model *model, struct hl_span name)
{
    struct hl_event_search search;
    struct hl_catalog_event event;
    hl_search_events(&search, model, name, hl_span_of(""), HL_SPELLING_VENDOR);
    return hl_search_next_event(&search, &event);
}

const char *hl_usual_metric_name(const char *name)
{
    return strcmp(name, "tma_l3_miss_bound") == 0 ? "tma_dram_bound" : name;
}

static bool collect_events(struct search *search)
{
    const struct hl_counts_place *place = &search->snapshot->places[0];
    struct hl_model generic;
    hl_model_generic(search->catalog, &generic);
    struct hl_arena arena = {0};
    bool done = true;
    for (size_t at = 0; done && at < place->count; at++) {
        struct hl_event_key key;
        done = hl_event_key_parse(place->counters[at].name, place->counters[at].pmu, &arena, &key);
        if (done && !key.is_raw && !has_event(&generic, key.written_name))
            done = hl_names_add(&search->events, key.written_name.text, key.written_name.length) !=
                   HL_NO_NAME;
    }
    hl_arena_free(&arena);
    return done;
}

static void keep_best(struct search *search)
{
    size_t best = 0, kept = 0;
    for (size_t at = 0; at < search->candidates.count; at++)
        best = HL_MAX(best, search->candidates.items[at].fit);
    for (size_t at = 0; at < search->candidates.count; at++) {
        if (search->candidates.items[at].fit == best)
            search->candidates.items[kept++] = search->candidates.items[at];
        else
            hl_array_free(&search->candidates.items[at].values);
    }
    search->candidates.count = kept;
}

static bool match_events(struct search *search)
{
    struct candidate candidate = {0};
    for (size_t at = 0; hl_catalog_next_model(search->catalog, &at, &candidate.model);) {
        candidate.fit = 0;
        for (uint32_t event = 0; event < search->events.list.count; event++)
            candidate.fit +=
                has_event(&candidate.model, hl_span_of(hl_names_text(&search->events, event)));
        if (candidate.fit > 0 && !hl_array_push(&search->candidates, candidate))
            return false;
    }
    keep_best(search);
    return true;
}

/* A name that perf printed counts once, and again if the value is the same. */
static size_t fit_to_printed(const struct hl_counts_snapshot *snapshot,
                             const struct hl_result *result)
{
    size_t fit = 0;
    for (size_t at = 0; at < snapshot->printed_count; at++) {
        const struct hl_printed_metric *printed = &snapshot->printed[at];
        if (!hl_equal_ignoring_case(printed->name, result->name))
            continue;
        double tolerance = printed->precision + PRINTED_TOLERANCE * fabs(printed->value);
        fit = HL_MAX(fit, fabs(printed->value - result->reading.value) <= tolerance ? 2U : 1U);
    }
    return fit;
}

static bool note_results(struct search *search, struct candidate *candidate,
                         const struct hl_results *results)
{
    for (size_t at = 0; at < results->count; at++) {
        const struct hl_result *result = &results->items[at];
        if (!result->metric || result->reading.state != HL_READING_COUNTED)
            continue;
        candidate->fit += fit_to_printed(search->snapshot, result);
        const char *text = hl_usual_metric_name(result->name);
        uint32_t name = hl_names_add(&search->metrics, text, strlen(text));
        if (name == HL_NO_NAME ||
            !hl_array_push(&candidate->values, (struct metric_value){name, result->reading.value}))
            return false;
    }
    return true;
}

static bool try_candidate(struct search *search, struct candidate *candidate,
                          struct hl_error *error)
{
    const struct hl_counts_place *place = &search->snapshot->places[0];
    struct hl_metric_library library = {0};
    struct hl_metric_set set = {.context = search->snapshot->facts->context};
    struct hl_evaluator *evaluator = NULL;
    struct hl_results results;
    hl_infer_facts(&set.context, &candidate->model, NULL, search->snapshot, NULL);
    if (hl_metric_library_add_model(&library, &candidate->model, error) &&
        hl_metric_set_add(&set, &library, NULL, NULL, error))
        evaluator =
            hl_evaluator_new(&set, place->counters, place->count, HL_EVALUATE_ONLY_POSSIBLE, error);
    bool done = evaluator &&
                hl_evaluator_run(evaluator, place->readings, &place->occasion, &results, error) &&
                (note_results(search, candidate, &results) || hl_fail_memory(error));
    hl_evaluator_free(evaluator);
    hl_metric_set_free(&set);
    hl_metric_library_free(&library);
    return done;
}

static bool has_same_value(const struct candidate *candidate, struct metric_value wanted)
{
    for (size_t at = 0; at < candidate->values.count; at++) {
        struct metric_value given = candidate->values.items[at];
        if (given.name == wanted.name &&
            fabs(given.value - wanted.value) <= 1e-9 * fabs(wanted.value))
            return true;
    }
    return false;
}

static bool all_agree_on(const struct search *search, uint32_t name)
{
    const struct candidate *first = &search->candidates.items[0];
    for (size_t value = 0; value < first->values.count; value++) {
        for (size_t at = 1;
             first->values.items[value].name == name && at < search->candidates.count; at++) {
            if (!has_same_value(&search->candidates.items[at], first->values.items[value]))
                return false;
        }
    }
    return true;
}

/* Every Arm core knows the common events, but few make metrics of them: those go first. */
static void put_fruitful_first(struct search *search)
{
    struct candidate *items = search->candidates.items;
    size_t most = 0, placed = 0;
    for (size_t at = 0; at < search->candidates.count; at++)
        most = HL_MAX(most, items[at].values.count);
    for (size_t at = 0; at < search->candidates.count; at++) {
        struct candidate candidate = items[at];
        if (2 * candidate.values.count < most)
            continue;
        memmove(&items[placed + 1], &items[placed], (at - placed) * sizeof(*items));
        items[placed++] = candidate;
    }
}

static bool conclude(const struct search *search, struct hl_model_guess *guess)
{
    for (size_t at = 0; at < search->candidates.count; at++) {
        if (!hl_array_push(&guess->models, search->candidates.items[at].model))
            return false;
    }
    for (size_t at = 0;
         search->candidates.count > 1 && at < search->candidates.items[0].values.count; at++) {
        uint32_t name = search->candidates.items[0].values.items[at].name;
        const char *text = hl_names_text(&search->metrics, name);
        if (all_agree_on(search, name) &&
            hl_names_add(&guess->agreed, text, strlen(text)) == HL_NO_NAME)
            return false;
    }
    return true;
}

bool hl_guess_model(struct hl_model_guess *guess, const struct hl_catalog *catalog,
                    const struct hl_counts_snapshot *snapshot, struct hl_error *error)
{
    struct search search = {.catalog = catalog, .snapshot = snapshot};
    bool done = (collect_events(&search) && match_events(&search)) || hl_fail_memory(error);
    for (size_t at = 0; done && search.candidates.count > 1 && at < search.candidates.count; at++)
        done = try_candidate(&search, &search.candidates.items[at], error);
    keep_best(&search);
    put_fruitful_first(&search);
    done = done && (conclude(&search, guess) || hl_fail_memory(error));

    for (size_t at = 0; at < search.candidates.count; at++)
        hl_array_free(&search.candidates.items[at].values);
    hl_array_free(&search.candidates);
    hl_names_free(&search.events);
    hl_names_free(&search.metrics);
    return done;
}

void hl_model_guess_free(struct hl_model_guess *guess)
{
    hl_array_free(&guess->models);
    hl_names_free(&guess->agreed);
}
