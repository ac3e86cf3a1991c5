#include "api/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "api/boundary.h"
#include "api/cpu.h"
#include "metric/model.h"
#include "metric/rows.h"
#include "metric/selection.h"

bool hl_api_metrics_select(struct hl_api_metrics *metrics, const struct hl_cpu *cpu,
                           const char *selection, struct hl_error *cause)
{
    struct hl_string_list names = {0};
    hl_metric_context_use_encoder(&metrics->set.context, cpu->encoder);
    bool done = hl_api_check_text(selection, "metrics", cause) &&
                (selection ? hl_metric_selection_parse(&metrics->library, selection, &names, cause)
                           : hl_array_push(&names, NULL) || hl_fail_memory(cause)) &&
                hl_metric_library_add_model(&metrics->library, cpu->model, cause);
    for (size_t at = 0; done && at < names.count; at++)
        done = hl_metric_set_add(&metrics->set, &metrics->library, names.items[at],
                                 &metrics->warnings, cause);
    hl_array_free(&names);
    return done;
}

void hl_api_metrics_free(struct hl_api_metrics *metrics)
{
    hl_metric_set_free(&metrics->set);
    hl_metric_library_free(&metrics->library);
    hl_warnings_free(&metrics->warnings);
}

static bool check_counts(const char *const *events, const double *counts, size_t count,
                         struct hl_error *cause)
{
    if (count > HL_MAX_COUNTERS)
        return hl_fail(cause, HL_ERROR_LIMIT, "%zu counts are more than the limit of %d", count,
                       HL_MAX_COUNTERS);
    if (count > 0 &&
        (!hl_api_require(events, "events", cause) || !hl_api_require(counts, "counts", cause)))
        return false;
    for (size_t at = 0; at < count; at++) {
        if (!hl_api_require(events[at], "an event", cause) ||
            !hl_api_check_text(events[at], "an event", cause))
            return false;
    }
    return true;
}

static bool take_literals(struct hl_metric_context *context, const char *const *events,
                          const double *counts, size_t count, struct hl_error *cause)
{
    for (size_t at = 0; at < count; at++) {
        enum hl_literal literal;
        if (events[at][0] != '#')
            continue;
        if (!hl_literal_find(hl_span_of(events[at] + 1), &literal))
            return hl_fail(cause, HL_ERROR_NOT_FOUND, "formulas have no literal %.64s", events[at]);
        context->literals[literal] = counts[at];
    }
    return true;
}

static struct hl_table *evaluate(const struct hl_api_metrics *metrics, unsigned flags,
                                 const char *const *events, const double *counts, size_t count,
                                 double seconds, struct hl_error *cause)
{
    struct hl_counter *counters = calloc(count + 1, sizeof(*counters));
    struct hl_reading *readings = calloc(count + 1, sizeof(*readings));
    bool ready = (counters && readings) || hl_fail_memory(cause);
    for (size_t at = 0; ready && at < count; at++) {
        counters[at] = (struct hl_counter){.name = events[at], .hidden = events[at][0] == '#'};
        readings[at] =
            (struct hl_reading){isfinite(counts[at]) ? HL_READING_COUNTED : HL_READING_NOT_COUNTED,
                                counts[at], .coverage = 1};
    }
    struct hl_evaluator *evaluator =
        ready ? hl_evaluator_new(&metrics->set, counters, count, flags, cause) : NULL;
    struct hl_occasion occasion = hl_occasion_make();
    occasion.elapsed = seconds > 0 ? seconds : NAN;
    struct hl_results results;
    struct hl_table *table = NULL;
    if (evaluator && hl_evaluator_run(evaluator, readings, &occasion, &results, cause)) {
        table = hl_result_table_new(0);
        hl_result_table_add(table, 0, &results, &occasion);
        hl_table_add_warnings(table, &metrics->warnings);
        table = hl_table_finish(table, cause);
    }
    hl_evaluator_free(evaluator);
    free(counters);
    free(readings);
    return table;
}

struct hwlens_table *hwlens_evaluate(struct hwlens_cpu *cpu, const char *metrics,
                                     const char *const *events, const double *counts, size_t count,
                                     double seconds, struct hwlens_error *error)
{
    struct hl_error cause;
    struct hl_api_metrics selected = {.set.context = hl_metric_context_make()};
    struct hl_table *table = NULL;
    if (hl_api_require(cpu, "cpu", &cause) && check_counts(events, counts, count, &cause) &&
        take_literals(&selected.set.context, events, counts, count, &cause) &&
        hl_api_metrics_select(&selected, &cpu->parts, metrics, &cause))
        table = evaluate(&selected, HL_EVALUATE_SAVED | (metrics ? 0 : HL_EVALUATE_ONLY_POSSIBLE),
                         events, counts, count, seconds, &cause);
    hl_api_metrics_free(&selected);
    return hl_api_table(table, error, &cause);
}
