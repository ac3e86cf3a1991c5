#include "cli/messages.h"
#include "cli/present.h"
#include "cli/stat_options.h"
#include "count/literals.h"
#include "machine/policy.h"
#include "machine/topology.h"
#include "metric/model.h"
#include "metric/plan_table.h"

static const char *const default_events[] = {
    "task-clock,context-switches,cpu-migrations,page-faults",
    "cycles,instructions,branches,branch-misses",
};

struct stat_run {
    struct hl_stat_options options;
    struct hl_cpu cpu;
    struct hl_metric_set metrics;
    struct hl_plan_request request;
    struct hl_plan plan;
    const char *faulty_event;
    struct hl_count_outcome outcome;
};

static bool add_online_cpus(struct hl_machine *machine, struct hl_cpu_list *cpus,
                            struct hl_error *error)
{
    const struct hl_cpu_list *online = hl_machine_online_cpus(machine);
    for (size_t i = 0; i < online->count; i++) {
        if (!hl_array_push(cpus, online->items[i]))
            return hl_fail_memory(error);
    }
    return online->count > 0 ||
           hl_fail(error, HL_ERROR_UNSUPPORTED, "sysfs lists no online CPUs; name them with -C");
}

static bool is_for_people(const struct hl_count_format *format)
{
    return format->table_format == HL_FORMAT_TEXT && !format->separator && !format->prometheus;
}

static bool choose_metrics(struct stat_run *run, struct hl_error *error)
{
    struct hl_stat_options *options = &run->options;
    const struct hl_cpu_list *cpus = &options->job.cpus;
    struct hl_metric_context *context = &run->metrics.context;
    *context = hl_metric_context_make();
    hl_metric_context_use_encoder(context, run->cpu.encoder);
    /* This machine's topology says nothing about another CPU's plan. */
    if (!(options->only_plan && run->cpu.foreign))
        hl_literals_from_machine(context, run->cpu.machine, cpus->count > 0 ? cpus : NULL);

    /* Without -M, the usual ratios come with the default events, and with any events in text. */
    bool has_selection = options->metrics.selections.count > 0;
    bool wants_ratios = !has_selection && !options->only_plan &&
                        (options->events.count == 0 || is_for_people(&options->format));
    struct hl_warnings *warnings = &run->outcome.warnings;
    if (!hl_metric_options_load(&options->metrics, warnings, error) ||
        ((has_selection || wants_ratios) &&
         !hl_metric_library_add_model(&options->metrics.library, run->cpu.model, error)) ||
        !hl_metric_options_select(&options->metrics, &run->metrics, warnings, error))
        return false;
    if (!run->cpu.foreign)
        hl_metric_set_keep_compatible(&run->metrics, run->cpu.machine);
    options->job.evaluator_flags = wants_ratios ? HL_EVALUATE_ONLY_POSSIBLE : 0;
    return !wants_ratios ||
           hl_metric_set_add(&run->metrics, &options->metrics.library, "Default", NULL, error) ||
           error->kind == HL_ERROR_NOT_FOUND;
}

static bool make_plan(struct stat_run *run, struct hl_error *error)
{
    const struct hl_stat_options *options = &run->options;
    bool has_selection = options->metrics.selections.count > 0;
    bool uses_defaults = options->events.count == 0 && !has_selection;
    run->request = (struct hl_plan_request){
        .encoder = run->cpu.encoder,
        .model = run->cpu.model,
        .events = uses_defaults ? default_events : options->events.items,
        .event_count = uses_defaults ? HL_COUNT(default_events) : options->events.count,
        .metrics = has_selection ? &run->metrics : NULL,
        .nmi_watchdog = hl_machine_policy(run->cpu.machine)->nmi_watchdog,
    };
    return hl_plan_make(&run->plan, &run->request, &run->faulty_event, error);
}

static int show_plan(struct stat_run *run, struct hl_error *error)
{
    struct hl_presentation presentation = {
        .format = run->options.format.table_format,
        .path = run->options.format.path,
    };
    struct hl_table *table = hl_plan_table(&run->plan, &run->request, error);
    hl_table_add_warnings(table, &run->outcome.warnings);
    return hl_present(&presentation, table, error);
}

static int count(struct stat_run *run, struct hl_error *error)
{
    struct hl_count_job *job = &run->options.job;
    struct hl_interrupts interrupts;
    job->machine = run->cpu.machine;
    job->plan = &run->plan;
    job->metrics = &run->metrics;
    job->interrupts = &interrupts;
    job->counters_flags |=
        HL_COUNT_RAISE_FILE_LIMIT | (run->cpu.foreign ? HL_COUNT_FOREIGN_MODEL : 0);

    struct hl_count_output output;
    if (!hl_count_output_open(&output, &run->options.format, job, &run->outcome, error))
        return hl_say_error(error);
    bool counted = hl_interrupts_begin(&interrupts, error);
    if (counted) {
        counted = hl_count(job, &run->outcome, error);
        hl_interrupts_end(&interrupts);
    }
    if (hl_count_output_close(&output, run->cpu.model->name, error) && counted)
        return run->outcome.exit_status;
    int own_status = hl_say_error(error);
    return run->outcome.exit_status != 0 ? run->outcome.exit_status : own_status;
}

static int plan_and_count(struct stat_run *run)
{
    struct hl_error error;
    if (!hl_cpu_open(&run->options.cpu, &run->cpu, &error))
        return hl_say_error(&error);
    int status;
    if ((run->options.all_cpus &&
         !add_online_cpus(run->cpu.machine, &run->options.job.cpus, &error)) ||
        !choose_metrics(run, &error) || !make_plan(run, &error)) {
        hl_say_warnings(&run->outcome.warnings);
        status = run->faulty_event ? hl_say_event_error(run->faulty_event, &error)
                                   : hl_say_error(&error);
    } else {
        status = run->options.only_plan ? show_plan(run, &error) : count(run, &error);
    }
    hl_plan_free(&run->plan);
    hl_metric_set_free(&run->metrics);
    hl_cpu_close(&run->cpu);
    return status;
}

static int run_stat(const struct hl_command *command, int argc, char **argv)
{
    struct stat_run run = {0};
    int status;
    if (hl_stat_options_parse(&run.options, command, argc, argv, &status))
        status = plan_and_count(&run);
    hl_stat_options_free(&run.options);
    hl_warnings_free(&run.outcome.warnings);
    return status;
}

const struct hl_command hl_command_stat = {
    .name = "stat",
    .arguments = "[OPTIONS] [--] [COMMAND [ARGUMENT...]]",
    .summary = "count events, and compute metrics",
    .details = "Examples:\n"
               "  hwlens stat -- make                         a default set of events\n"
               "  hwlens stat -M datasource --passes -- ./a   where loads were served\n"
               "  hwlens stat -a -I 1000 --per-socket -e cycles,instructions\n"
               "  hwlens stat --plan --model power10 -M dL1_Reloads\n",
    .group = HL_GROUP_COUNT,
    .run = run_stat,
};
