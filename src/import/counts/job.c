#include "import/counts/job.h"

#include <string.h>

#include "catalog/age.h"
#include "import/counts/basic_topdown.h"
#include "import/counts/file.h"
#include "import/counts/identify.h"
#include "import/counts/infer.h"
#include "metric/model.h"
#include "metric/rows.h"

enum { MOST_LAYOUTS_KEPT = 256, MOST_MODELS_NAMED = 8 };

struct runner {
    struct hl_saved_job *job;
    struct hl_map evaluators; /* by layout */
    struct hl_arena counters; /* that they refer to */
    struct hl_model_guess guess;
    bool has_metric_rows;
};

static void name_models(struct hl_buffer *out, const struct hl_model_guess *guess)
{
    for (size_t at = 0; at < HL_MIN(guess->models.count, MOST_MODELS_NAMED); at++)
        hl_buffer_format(out, "%s%s", at > 0 ? ", " : "", guess->models.items[at].name);
    hl_buffer_add_text(out, guess->models.count > MOST_MODELS_NAMED ? " and others" : "");
}

static bool choose_model(struct runner *runner, const struct hl_counts_snapshot *snapshot,
                         struct hl_error *error)
{
    struct hl_saved_job *job = runner->job;
    const struct hl_counts_facts *facts = snapshot->facts;
    if (job->model_name)
        return hl_model_find(job->catalog, job->model_name, &job->model, error);
    if (facts->model && hl_model_find(job->catalog, facts->model, &job->model, error))
        return true;
    if (facts->context.cpuid && hl_model_of_cpu(job->catalog, facts->context.cpuid, &job->model))
        return true;
    if (!hl_guess_model(&runner->guess, job->catalog, snapshot, error))
        return false;
    if (runner->guess.models.count > 0)
        job->model = runner->guess.models.items[0];
    return true;
}

/* When the counts fit several CPUs, a metric is shown only if it does not matter which. */
static bool keep_agreed_metrics(struct runner *runner, struct hl_error *error)
{
    struct hl_saved_job *job = runner->job;
    struct hl_buffer models = {0};
    name_models(&models, &runner->guess);
    size_t kept = 0;
    bool done = true;
    for (size_t at = 0; done && at < job->metrics.metrics.count; at++) {
        struct hl_metric metric = job->metrics.metrics.items[at];
        const char *name = hl_usual_metric_name(metric.name);
        /* A constant gets no row then, but tells the top-down tree that its node is empty. */
        bool has_no_row = metric.event_count == 0 && job->names.count == 0;
        if (metric.definition.from_user || has_no_row ||
            hl_names_find(&runner->guess.agreed, name, strlen(name)) != HL_NO_NAME)
            job->metrics.metrics.items[kept++] = metric;
        else if (metric.named)
            done = hl_fail(
                error, HL_ERROR_INPUT,
                "the counts fit %s, which give no common value for %s; choose one with --model",
                hl_buffer_string(&models), metric.name);
    }
    if (done && kept < job->metrics.metrics.count)
        hl_warn(&job->warnings,
                "the counts fit %s, so only the metrics on which those agree are shown; choose one "
                "with --model",
                hl_buffer_string(&models));
    job->metrics.metrics.count = kept;
    hl_buffer_free(&models);
    return done;
}

static bool select_metrics(struct runner *runner, struct hl_error *error)
{
    struct hl_saved_job *job = runner->job;
    if (!hl_metric_library_add_model(job->library, &job->model, error))
        return false;
    for (size_t at = 0; at < HL_MAX(job->names.count, 1); at++) {
        if (hl_metric_set_add(&job->metrics, job->library,
                              job->names.count ? job->names.items[at] : NULL, &job->warnings,
                              error))
            continue;
        if (error->kind == HL_ERROR_NOT_FOUND && !job->model_name)
            hl_error_append(error, ". The CPU was taken to be '%s'; name it with --model",
                            job->model.name);
        return false;
    }
    return runner->guess.models.count < 2 || keep_agreed_metrics(runner, error);
}

static bool prepare(struct runner *runner, const struct hl_counts_snapshot *snapshot,
                    struct hl_error *error)
{
    struct hl_saved_job *job = runner->job;
    struct hl_counts_facts facts = *snapshot->facts;
    for (size_t at = 0; at < job->literals.count; at++) {
        if (!hl_metric_context_assign(&facts.context, job->literals.items[at], error))
            return false;
    }
    uint64_t midr;
    if (job->model_name && hl_parse_unsigned(hl_span_of(job->model_name), 0, &midr))
        facts.context.cpuid = job->model_name;
    struct hl_counts_snapshot informed = *snapshot;
    informed.facts = &facts;
    if (!choose_model(runner, &informed, error))
        return false;
    struct hl_catalog_origin origin;
    /* Few CPUs have their events built in, so those would fit best by default. */
    job->is_model_certain =
        job->model_name || facts.model ||
        (runner->guess.models.count == 1 && hl_catalog_origin(job->catalog, &origin));
    if (facts.command)
        job->command = hl_arena_string(&job->metrics.arena, facts.command);
    job->encoder = hl_encoder_open(job->catalog, &job->model, NULL, error);
    if (!job->encoder)
        return false;
    job->metrics.context = facts.context;
    if (facts.context.cpuid)
        job->metrics.context.cpuid = hl_arena_string(&job->metrics.arena, facts.context.cpuid);
    hl_metric_context_use_encoder(&job->metrics.context, job->encoder);
    /* An inferred identifier serves the formulas, and is not passed on as the machine's. */
    const char *stated_cpuid = job->metrics.context.cpuid;
    hl_infer_facts(&job->metrics.context, &job->model, job->model_name, snapshot, &job->warnings);
    bool selected = select_metrics(runner, error);
    job->metrics.context.cpuid = stated_cpuid;
    return selected &&
           (job->names.count > 0 ||
            hl_consider_basic_topdown(&job->metrics, job->library, &snapshot->places[0], error));
}

static void forget_evaluators(struct runner *runner)
{
    for (size_t at = 0; at < runner->evaluators.count; at++)
        hl_evaluator_free(*(struct hl_evaluator **)hl_map_value_at(&runner->evaluators, at));
    hl_map_clear(&runner->evaluators);
    hl_arena_reset(&runner->counters);
}

static bool keep_text(struct hl_arena *arena, const char **text)
{
    return !*text || (*text = hl_arena_string(arena, *text)) != NULL;
}

static const struct hl_counter *keep_counters(struct hl_arena *arena,
                                              const struct hl_counts_place *place)
{
    struct hl_counter *counters =
        hl_arena_copy(arena, place->counters, place->count * sizeof(*counters));
    for (size_t at = 0; counters && at < place->count; at++) {
        if (!keep_text(arena, &counters[at].name) || !keep_text(arena, &counters[at].pmu) ||
            !keep_text(arena, &counters[at].unit))
            return NULL;
    }
    return counters;
}

static struct hl_evaluator *
evaluator_for(struct runner *runner, const struct hl_counts_place *place, struct hl_error *error)
{
    if (runner->evaluators.count == MOST_LAYOUTS_KEPT)
        forget_evaluators(runner);
    struct hl_evaluator **kept =
        hl_map_insert(&runner->evaluators, (uint64_t[]){place->layout, place->count}, NULL);
    if (kept && *kept)
        return *kept;
    const struct hl_counter *counters = kept ? keep_counters(&runner->counters, place) : NULL;
    if (!counters) {
        hl_error_set_memory(error);
        return NULL;
    }
    unsigned flags =
        HL_EVALUATE_SAVED | (runner->job->names.count == 0 ? HL_EVALUATE_ONLY_POSSIBLE : 0);
    return *kept = hl_evaluator_new(&runner->job->metrics, counters, place->count, flags, error);
}

static bool evaluate(void *data, const struct hl_counts_snapshot *snapshot, struct hl_error *error)
{
    struct runner *runner = data;
    const struct hl_result_sink *sink = &runner->job->sink;
    if (!runner->job->encoder && !prepare(runner, snapshot, error))
        return false;
    for (size_t at = 0; at < snapshot->place_count; at++) {
        const struct hl_counts_place *place = &snapshot->places[at];
        struct hl_evaluator *evaluator = evaluator_for(runner, place, error);
        struct hl_results results;
        if (!evaluator ||
            !hl_evaluator_run(evaluator, place->readings, &place->occasion, &results, error) ||
            !sink->add(sink->context, &results, &place->occasion, error))
            return false;
        runner->has_metric_rows |= results.count > 0 && results.items[results.count - 1].metric;

        hl_results_warn(&results, &runner->job->warnings);
    }
    return !sink->end_interval || sink->end_interval(sink->context, error);
}

bool hl_saved_job_run(struct hl_saved_job *job, struct hl_error *error)
{
    struct runner runner = {.job = job,
                            .evaluators = hl_map_make(2, sizeof(struct hl_evaluator *))};
    hl_model_generic(job->catalog, &job->model);
    bool done = hl_counts_read_file(job->path, evaluate, &runner, &job->warnings, error);
    struct hl_catalog_origin origin;
    if (done && !runner.has_metric_rows && !job->events_suffice && runner.guess.models.count < 2)
        hl_warn(&job->warnings,
                "the counts allow none of the metrics of '%s'; name the CPU with --model, or give "
                "-M NAME=FORMULA%s",
                job->model.name,
                hl_catalog_origin(job->catalog, &origin)
                    ? ""
                    : "; `hwlens catalog import` adds the vendors' metrics");
    /* The first candidate only stood in for all of them. */
    if (runner.guess.models.count > 1)
        job->model.name = NULL;
    else
        hl_model_warn_of_old_tables(&job->model, &job->warnings);
    forget_evaluators(&runner);
    hl_map_free(&runner.evaluators);
    hl_arena_free(&runner.counters);
    hl_model_guess_free(&runner.guess);
    return done;
}

void hl_saved_job_free(struct hl_saved_job *job)
{
    hl_metric_set_free(&job->metrics);
    hl_encoder_close(job->encoder);
    hl_warnings_free(&job->warnings);
}
