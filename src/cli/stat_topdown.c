#include "cli/stat_topdown.h"

#include <math.h>

#include "metric/planner.h"

/* Below this level, Intel's metrics are rough estimates. */
#define USUAL_DRILL_LEVELS 4

/* Runs that differ by both have hardly done the same work. */
#define UNLIKE_FACTOR 3
#define UNLIKE_SECONDS 0.1

bool hl_stat_select_topdown(struct hl_stat_options *options, const struct hl_model *model,
                            struct hl_metric_set *set, struct hl_error *error)
{
    unsigned levels = (unsigned)options->topdown_levels;
    if (!options->topdown || hl_topdown_select(set, &options->metrics.library,
                                               options->drill && levels > 1 ? 0 : levels, error))
        return true;
    struct hl_catalog_origin origin;
    if (error->kind == HL_ERROR_NOT_FOUND && !hl_catalog_origin(model->catalog, &origin))
        hl_error_append(error, " built in; `hwlens catalog import` adds the vendors'");
    if (error->kind == HL_ERROR_NOT_FOUND)
        hl_error_append(error, ". `hwlens record` finds what a program waits for on any CPU");
    return false;
}

static bool add_option(struct hl_string_list *words, const char *name, const char *value)
{
    return !value || (hl_array_push(words, name) && hl_array_push(words, value));
}

static bool add_each(struct hl_string_list *words, const char *name,
                     const struct hl_string_list *values)
{
    for (size_t at = 0; at < values->count; at++) {
        if (!add_option(words, name, values->items[at]))
            return false;
    }
    return true;
}

/* Takes the value out of `text`, and adds nothing if that is empty. */
static bool add_built(struct hl_string_list *words, const char *name, struct hl_buffer *text,
                      struct hl_arena *arena)
{
    const char *value = text->size > 0 ? hl_arena_string(arena, hl_buffer_string(text)) : NULL;
    bool added = !text->failed && (value || text->size == 0) && add_option(words, name, value);
    hl_buffer_free(text);
    return added;
}

static bool add_tasks(struct hl_string_list *words, const char *name,
                      const struct hl_task_list *tasks, struct hl_arena *arena)
{
    struct hl_buffer text = {0};
    for (size_t at = 0; at < tasks->count; at++)
        hl_buffer_format(&text, "%s%d", at > 0 ? "," : "", (int)tasks->items[at]);
    return add_built(words, name, &text, arena);
}

static bool add_target(struct hl_string_list *words, const struct hl_stat_options *options,
                       struct hl_arena *arena)
{
    const struct hl_count_job *job = &options->job;
    struct hl_buffer cpus = {0};
    if (!options->all_cpus)
        hl_cpu_list_format(&cpus, &job->cpus);
    bool added =
        add_built(words, "-C", &cpus, arena) &&
        (!options->all_cpus || hl_array_push(words, "-a")) &&
        add_tasks(words, "-p", &job->processes, arena) &&
        add_tasks(words, "-t", &job->threads, arena) &&
        (!(job->counters_flags & HL_COUNT_USER_ONLY) || hl_array_push(words, "--all-user")) &&
        (!(job->counters_flags & HL_COUNT_KERNEL_ONLY) || hl_array_push(words, "--all-kernel")) &&
        (!job->command || hl_array_push(words, "--"));
    for (char *const *word = job->command; added && word && *word; word++)
        added = hl_array_push(words, *word);
    return added;
}

static bool add_time_limit(struct hl_repetition *repetition, const struct hl_count_job *job,
                           struct hl_arena *arena)
{
    uint64_t limit = job->time_limit > 0 ? job->time_limit : job->interval * job->interval_limit;
    unsigned long long milliseconds = limit / 1000000;
    return limit == 0 || (add_option(&repetition->for_stat, "--timeout",
                                     hl_arena_format(arena, "%llu", milliseconds)) &&
                          add_option(&repetition->for_record, "--duration",
                                     hl_arena_format(arena, "%llu.%03llu", milliseconds / 1000,
                                                     milliseconds % 1000)));
}

/* record has neither --control nor -i, and samples the whole run then. */
static bool add_start(struct hl_repetition *repetition, const struct hl_stat_options *options,
                      struct hl_arena *arena)
{
    uint64_t delay = options->job.delay;
    const char *milliseconds = hl_arena_format(arena, "%llu", (unsigned long long)delay / 1000000);
    bool added = delay == HL_UNTIL_ENABLED
                     ? add_option(&repetition->for_stat, "-D", "-1")
                     : delay == 0 || add_option(&repetition->for_both, "-D", milliseconds);
    return milliseconds && added &&
           add_option(&repetition->for_stat, "--control", options->control) &&
           (options->job.inherit || hl_array_push(&repetition->for_stat, "-i")) &&
           (!options->job.counts_regions || hl_array_push(&repetition->for_stat, "--regions"));
}

bool hl_stat_prepare_report(struct hl_topdown_report *report, const struct hl_stat_options *options,
                            const struct hl_model *model, struct hl_error *error)
{
    report->library = &options->metrics.library;
    report->set = options->job.metrics;
    report->model = model;
    report->rows = options->rows;
    report->rows.tree_suffices =
        options->topdown && options->events.count + options->metrics.names.count == 0;
    report->shows_only_whole = options->drill;
    const struct hl_count_format *format = &options->format;
    report->has_no_verdict = !options->drill && (format->separator || format->prometheus ||
                                                 format->table_format == HL_FORMAT_CSV);

    struct hl_repetition *repetition = &report->repetition;
    struct hl_string_list *for_stat = &repetition->for_stat;
    return (add_option(for_stat, "--model", options->cpu.model) &&
            add_option(for_stat, "--sysfs", options->cpu.sysfs) &&
            add_each(for_stat, "--metric-file", &options->metrics.files) &&
            add_each(for_stat, "--literal", &options->metrics.literals) &&
            add_each(for_stat, "-G", &options->job.cgroups) &&
            add_start(repetition, options, &report->arena) &&
            add_time_limit(repetition, &options->job, &report->arena) &&
            add_target(&repetition->for_both, options, &report->arena)) ||
           hl_fail_memory(error);
}

static void add_to_mean(struct hl_occasion *mean, const struct hl_occasion *run, unsigned count)
{
    mean->elapsed += (run->elapsed - mean->elapsed) / count;
    mean->user += (run->user - mean->user) / count;
    mean->system += (run->system - mean->system) / count;
}

static void warn_of_unlike_run(struct hl_count_outcome *outcome, double usual, unsigned step)
{
    double own = outcome->whole.elapsed;
    if (fmax(own, usual) > UNLIKE_FACTOR * fmin(own, usual) && fabs(own - usual) > UNLIKE_SECONDS)
        hl_warn(&outcome->warnings,
                "run %u of --drill took %.3f s after %.3f s, so its level may be of other work; "
                "input from a pipe can be read only once",
                step, own, usual);
}

static bool count_children(struct hl_stat_options *options, struct hl_plan_request request,
                           const struct hl_topdown_node *node, struct hl_count_output *output,
                           struct hl_error *error)
{
    struct hl_metric_set set = {.context = request.metrics->context};
    bool done = true;
    HL_FOR_EACH_SUBNODE (child, node)
        done =
            done && hl_metric_set_add_entry(&set, &options->metrics.library, child->entry, error);

    struct hl_plan plan = {0};
    const char *faulty;
    request.metrics = &set;
    request.event_count = 0;
    struct hl_count_job job = options->job;
    job.plan = &plan;
    job.metrics = &set;
    done = done && hl_plan_make(&plan, &request, &faulty, error);
    if (done) {
        struct hl_count_outcome *outcome = output->outcome;
        struct hl_occasion mean = outcome->whole;
        outcome->runs = 0;
        output->step++;
        output->passes += job.in_passes ? plan.pass_count : 1;
        done = hl_count(&job, outcome, error);
        warn_of_unlike_run(outcome, mean.elapsed, output->step);
        add_to_mean(&mean, &outcome->whole, output->step);
        outcome->whole = mean;
    }
    hl_plan_free(&plan);
    hl_metric_set_free(&set);
    return done;
}

bool hl_drill(struct hl_stat_options *options, const struct hl_plan_request *first_request,
              struct hl_count_output *output, struct hl_error *error)
{
    uint64_t levels = options->topdown_levels > 0 ? options->topdown_levels : USUAL_DRILL_LEVELS;
    struct hl_count_outcome *outcome = output->outcome;
    for (unsigned level = 0;;) {
        struct hl_bottleneck bottleneck = hl_find_bottleneck(&output->report->whole);
        if (!hl_bottleneck_goes_deeper(&bottleneck) || bottleneck.node->level >= levels ||
            bottleneck.node->level <= level)
            return true;
        if (outcome->interrupted || outcome->exit_status != 0) {
            hl_warn(&outcome->warnings, "the command %s, so --drill does not run it again",
                    outcome->interrupted ? "was interrupted" : "failed");
            return true;
        }
        level = bottleneck.node->level;
        if (!count_children(options, *first_request, bottleneck.node, output, error))
            return false;
    }
}
