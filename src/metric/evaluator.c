#include "metric/evaluator.h"

#include <stdlib.h>

#include "metric/choose.h"
#include "metric/core_types.h"
#include "metric/validity.h"

/* Shares of one task's time cannot add up to more than this, rounding included. */
#define MOST_OF_ONE_TASK 1.02
/* One task's rows were enabled for the same time, as far as whole percentages can tell. */
#define SAME_TIME_ENABLED 1.1
#define COVERAGE_STEP 0.01

#define NOTE_TAKEN_FOR_A_TASK "taken for one task's; for whole CPUs, give --literal target_cpu=1"

struct hl_evaluator {
    const struct hl_metric_set *set;
    unsigned flags;
    size_t counter_count;
    struct hl_sources sources;
    struct hl_binding *bindings;
    struct hl_metric_range *ranges; /* for each binding */
    size_t binding_count;
    struct hl_arena arena;

    /* Room for one run. */
    struct hl_reading *readings; /* for each source */
    struct hl_reading *parts;
    struct hl_program_input *inputs;
    double *values;
    struct hl_result *results;
    struct hl_buffer note;
    struct hl_arena notes;
};

static bool is_optional(const struct hl_evaluator *evaluator, const struct hl_metric *metric)
{
    return (evaluator->flags & HL_EVALUATE_ONLY_POSSIBLE) && !metric->named;
}

/* Moves what `note` holds into an arena. NULL when it is empty, or has failed. */
static const char *take_note(struct hl_buffer *note, struct hl_arena *arena)
{
    const char *text = note->size > 0 ? hl_arena_substring(arena, note->data, note->size) : NULL;
    note->failed |= note->size > 0 && !text;
    note->size = 0;
    return text;
}

static bool bind_metric(struct hl_evaluator *evaluator, const struct hl_metric *metric)
{
    const struct hl_program *program = metric->program;
    struct hl_binding binding = {.metric = metric, .complete = true};
    size_t count = program->event_count;
    binding.chosen = hl_arena_alloc(&evaluator->arena, count + 1, sizeof(*binding.chosen));
    binding.names_pmu = hl_arena_alloc(&evaluator->arena, count + 1, sizeof(*binding.names_pmu));
    if (!binding.chosen || !binding.names_pmu ||
        !hl_sources_choose(&evaluator->sources, program->events, count, metric->event_count,
                           metric->pmu, binding.chosen, binding.names_pmu))
        return false;
    binding.sources =
        hl_arena_copy(&evaluator->arena, binding.chosen, (count + 1) * sizeof(*binding.chosen));
    if (!binding.sources)
        return false;
    for (size_t at = 0; at < metric->event_count; at++)
        binding.complete &= binding.sources[at] != HL_NO_SOURCE;
    if (is_optional(evaluator, metric) && (!binding.complete || metric->event_count == 0))
        return true;

    hl_note_remarks(&evaluator->note, &binding, &evaluator->sources);
    binding.remark = take_note(&evaluator->note, &evaluator->arena);
    evaluator->ranges[evaluator->binding_count] = hl_metric_range_of(metric);
    evaluator->bindings[evaluator->binding_count++] = binding;
    return !evaluator->note.failed;
}

static bool allocate(struct hl_evaluator *evaluator)
{
    size_t metrics = evaluator->set->metrics.count + 1, sources = evaluator->sources.list.count + 1;
    size_t steps = 1, events = 1;
    for (size_t at = 0; at < evaluator->set->metrics.count; at++) {
        const struct hl_program *program = evaluator->set->metrics.items[at].program;
        steps = HL_MAX(steps, program->step_count);
        events = HL_MAX(events, program->event_count);
    }
    struct hl_arena *arena = &evaluator->arena;
    evaluator->bindings = hl_arena_alloc(arena, metrics, sizeof(*evaluator->bindings));
    evaluator->ranges = hl_arena_alloc(arena, metrics, sizeof(*evaluator->ranges));
    evaluator->readings = hl_arena_alloc(arena, sources, sizeof(*evaluator->readings));
    evaluator->parts = hl_arena_alloc(arena, sources, sizeof(*evaluator->parts));
    evaluator->inputs = hl_arena_alloc(arena, events, sizeof(*evaluator->inputs));
    evaluator->values = hl_arena_alloc(arena, steps, sizeof(*evaluator->values));
    evaluator->results = hl_arena_alloc(arena, sources + metrics, sizeof(*evaluator->results));
    return evaluator->bindings && evaluator->ranges && evaluator->readings && evaluator->parts &&
           evaluator->inputs && evaluator->values && evaluator->results;
}

struct hl_evaluator *hl_evaluator_new(const struct hl_metric_set *set,
                                      const struct hl_counter *counters, size_t counter_count,
                                      unsigned flags, struct hl_error *error)
{
    if (counter_count > HL_MAX_COUNTERS) {
        hl_error_set(error, HL_ERROR_LIMIT, HL_NO_POSITION,
                     "%zu counters at once are more than the limit of %d", counter_count,
                     HL_MAX_COUNTERS);
        return NULL;
    }
    struct hl_evaluator *evaluator = calloc(1, sizeof(*evaluator));
    if (evaluator)
        *evaluator =
            (struct hl_evaluator){.set = set, .flags = flags, .counter_count = counter_count};
    bool ready = evaluator &&
                 hl_sources_build(&evaluator->sources, counters, counter_count, &set->context) &&
                 allocate(evaluator);
    for (size_t at = 0; ready && at < set->metrics.count; at++)
        ready = bind_metric(evaluator, &set->metrics.items[at]);
    if (ready)
        return evaluator;
    hl_evaluator_free(evaluator);
    hl_error_set_memory(error);
    return NULL;
}

static bool could_be_one_tasks(const struct hl_reading *parts, uint32_t part_count,
                               bool check_times)
{
    double covered = 0, at_least = 0, at_most = INFINITY;
    for (const struct hl_reading *part = parts; part < parts + part_count; part++) {
        covered += part->coverage;
        if (check_times && part->running > 0 && part->coverage > COVERAGE_STEP) {
            at_least = HL_MAX(at_least, part->running / (part->coverage + COVERAGE_STEP));
            at_most = HL_MIN(at_most, part->running / (part->coverage - COVERAGE_STEP));
        }
    }
    return covered <= MOST_OF_ONE_TASK && at_least <= at_most * SAME_TIME_ENABLED;
}

static struct hl_reading total_of(struct hl_evaluator *evaluator, const struct hl_source *source)
{
    for (uint32_t at = 0; at < source->part_count; at++)
        evaluator->parts[at] = evaluator->readings[source->parts[at]];
    double target_cpu = evaluator->set->context.literals[HL_LITERAL_TARGET_CPU];
    bool is_guess = isnan(target_cpu);
    if (source->of_core_types && (is_guess || target_cpu == 0) &&
        could_be_one_tasks(evaluator->parts, source->part_count, is_guess)) {
        struct hl_reading of_task = hl_reading_total_of_task(evaluator->parts, source->part_count);
        if (is_guess && of_task.state == HL_READING_COUNTED && !of_task.note)
            of_task.note = of_task.coverage < 1 ? NOTE_TAKEN_FOR_A_TASK "; " HL_NOTE_MULTIPLEXED
                                                : NOTE_TAKEN_FOR_A_TASK;
        return of_task;
    }

    struct hl_reading total = {0};
    uint32_t units = 0;
    for (uint32_t at = 0; at < source->part_count; at++) {
        hl_reading_add(&total, &evaluator->parts[at]);
        units += evaluator->parts[at].state >= HL_READING_NOT_COUNTED;
    }
    if (!source->of_core_types) {
        total.sources = units;
        total.cpus = evaluator->parts[0].cpus;
    }
    return total;
}

static const char *usual_note(const struct hl_reading *reading, bool on_one_core_type)
{
    if (reading->state == HL_READING_UNSUPPORTED)
        return "not supported";
    if (reading->state == HL_READING_NOT_COUNTED)
        return "not counted";
    if (reading->coverage >= 1)
        return NULL;
    return on_one_core_type ? HL_NOTE_ONE_CORE_TYPE : HL_NOTE_MULTIPLEXED;
}

static bool is_of_one_core_type(const struct hl_source *source)
{
    return (source->is_part && hl_is_core_type(source->key.pmu)) ||
           hl_starts_with(source->key.pmu, "cpu_");
}

static struct hl_result result_of_event(const struct hl_source *source, struct hl_reading reading)
{
    if (reading.state != HL_READING_COUNTED)
        reading.coverage = 0;
    if (!reading.note)
        reading.note = usual_note(&reading, is_of_one_core_type(source));
    return (struct hl_result){
        .name = source->counter.name,
        .pmu = source->counter.pmu,
        .unit = source->counter.unit && *source->counter.unit ? source->counter.unit : NULL,
        .group = source->counter.group,
        .reading = reading,
        .flagged = HL_ANSWER_UNKNOWN,
    };
}

/* Fills in the inputs of the program, and returns the least coverage among those it needs. */
static double gather_inputs(struct hl_evaluator *evaluator, const struct hl_binding *binding)
{
    const double *literals = evaluator->set->context.literals;
    double coverage = 1;
    for (size_t at = 0; at < binding->metric->program->event_count; at++) {
        uint32_t source = binding->sources[at];
        if (source == HL_NO_SOURCE || evaluator->readings[source].state != HL_READING_COUNTED) {
            evaluator->inputs[at] = (struct hl_program_input){NAN, NAN, NAN};
            continue;
        }
        const struct hl_reading *reading = &evaluator->readings[source];
        evaluator->inputs[at] = (struct hl_program_input){
            .count = reading->value * evaluator->sources.list.items[source].factor,
            .sources = reading->sources ? reading->sources : literals[HL_LITERAL_SOURCE_COUNT],
            .cpus = reading->cpus ? reading->cpus : literals[HL_LITERAL_NUM_CPUS_ONLINE],
        };
        if (at < binding->metric->event_count)
            coverage = HL_MIN(coverage, reading->coverage);
    }
    return coverage;
}

/* An optional metric that lacks an event here is absent, like the event. */
static enum hl_reading_state state_without_value(const struct hl_evaluator *evaluator,
                                                 const struct hl_binding *binding)
{
    for (size_t at = 0;
         is_optional(evaluator, binding->metric) && at < binding->metric->event_count; at++) {
        if (evaluator->readings[binding->sources[at]].state < HL_READING_NOT_COUNTED)
            return HL_READING_ABSENT;
    }
    return HL_READING_NOT_COUNTED;
}

static struct hl_result result_of_metric(struct hl_evaluator *evaluator, struct hl_binding *binding,
                                         const struct hl_occasion *occasion)
{
    const struct hl_metric *metric = binding->metric;
    const struct hl_program *program = metric->program;
    struct hl_result result = {.metric = metric,
                               .name = metric->name,
                               .pmu = metric->pmu,
                               .unit = metric->unit,
                               .flagged = HL_ANSWER_UNKNOWN};
    struct hl_core_alignment cores =
        hl_align_core_types(binding, &evaluator->sources, evaluator->readings);
    binding->only_pmu = cores.only;
    if (!cores.is_possible) {
        result.reading.state =
            is_optional(evaluator, metric) ? HL_READING_ABSENT : HL_READING_NOT_COUNTED;
        result.reading.note = "unavailable: its events were counted on different kinds of core";
        return result;
    }
    double coverage = gather_inputs(evaluator, binding);
    struct hl_program_times times = {occasion->elapsed, occasion->user, occasion->system};
    hl_program_run(program, evaluator->inputs, times, evaluator->values);

    /* Adding zero turns -0 into 0. */
    double value = evaluator->values[program->value] * metric->scale + 0.0;
    if (isfinite(value)) {
        result.reading =
            (struct hl_reading){.state = HL_READING_COUNTED, .value = value, .coverage = coverage};
        if (program->threshold != HL_NO_STEP && !isnan(evaluator->values[program->threshold]))
            result.flagged =
                evaluator->values[program->threshold] != 0 ? HL_ANSWER_YES : HL_ANSWER_NO;
        return result;
    }
    result.reading.state = state_without_value(evaluator, binding);
    if (result.reading.state != HL_READING_ABSENT) {
        hl_note_absence(&evaluator->note, binding, evaluator->readings,
                        hl_program_blame(program, evaluator->inputs, evaluator->values),
                        evaluator->flags & HL_EVALUATE_SAVED);
        result.reading.note = take_note(&evaluator->note, &evaluator->notes);
    }
    return result;
}

static void judge(struct hl_evaluator *evaluator, struct hl_result *results)
{
    bool any_impossible = false;
    for (size_t at = 0; at < evaluator->binding_count; at++)
        any_impossible |= hl_result_is_out_of_range(&results[at], &evaluator->ranges[at]);

    for (size_t at = 0; at < evaluator->binding_count; at++) {
        struct hl_result *result = &results[at];
        if (result->reading.state != HL_READING_COUNTED)
            continue;
        const char *invalidity =
            any_impossible ? hl_invalidity(results, evaluator->ranges, evaluator->binding_count, at)
                           : NULL;
        result->invalid = invalidity != NULL;
        if (result->invalid)
            result->flagged = HL_ANSWER_UNKNOWN;
        const char *only_pmu = evaluator->bindings[at].only_pmu;
        result->reading.note = usual_note(&result->reading, result->pmu || only_pmu);
        if (invalidity || only_pmu || evaluator->bindings[at].remark) {
            hl_note_add(&evaluator->note, invalidity);
            hl_note_add(&evaluator->note, only_pmu);
            if (only_pmu)
                hl_buffer_add_text(&evaluator->note,
                                   " only: no other kind of core counted all its events");
            hl_note_add(&evaluator->note, evaluator->bindings[at].remark);
            hl_note_add(&evaluator->note, result->reading.note);
            result->reading.note = take_note(&evaluator->note, &evaluator->notes);
        }
    }
}

bool hl_evaluator_run(struct hl_evaluator *evaluator, const struct hl_reading *readings,
                      const struct hl_occasion *occasion, struct hl_results *results,
                      struct hl_error *error)
{
    hl_arena_reset(&evaluator->notes);
    size_t count = 0;
    for (size_t at = 0; at < evaluator->sources.list.count; at++) {
        const struct hl_source *source = &evaluator->sources.list.items[at];
        evaluator->readings[at] =
            at < evaluator->counter_count ? readings[at] : total_of(evaluator, source);
        if (!source->counter.hidden && evaluator->readings[at].state != HL_READING_ABSENT)
            evaluator->results[count++] = result_of_event(source, evaluator->readings[at]);
    }

    struct hl_result *metrics = evaluator->results + count;
    for (size_t at = 0; at < evaluator->binding_count; at++)
        metrics[at] = result_of_metric(evaluator, &evaluator->bindings[at], occasion);
    judge(evaluator, metrics);
    for (size_t at = 0; at < evaluator->binding_count; at++) {
        if (metrics[at].reading.state != HL_READING_ABSENT)
            evaluator->results[count++] = metrics[at];
    }
    *results = (struct hl_results){evaluator->results, count};
    return !evaluator->note.failed || hl_fail_memory(error);
}

void hl_evaluator_free(struct hl_evaluator *evaluator)
{
    if (!evaluator)
        return;
    hl_sources_free(&evaluator->sources);
    hl_buffer_free(&evaluator->note);
    hl_arena_free(&evaluator->notes);
    hl_arena_free(&evaluator->arena);
    free(evaluator);
}
