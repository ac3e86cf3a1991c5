#include <unistd.h>

#include "catalog/age.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/stat_topdown.h"
#include "count/literals.h"
#include "machine/pmu.h"
#include "machine/policy.h"
#include "machine/topology.h"
#include "metric/model.h"
#include "metric/plan_table.h"
#include "metric/planner.h"

/* What each -d adds, as in perf. */
static const char *const detailed_events[] = {
    "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
    "L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
    "L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

struct stat_run {
    struct hl_stat_options options;
    struct hl_cpu cpu;
    struct hl_metric_set metrics;
    struct hl_plan_request request;
    struct hl_plan plan;
    const char *faulty_event;
    struct hl_control control;
    struct hl_count_outcome outcome;
    struct hl_topdown_report report;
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

static void describe_machine(struct stat_run *run)
{
    const struct hl_cpu_list *cpus = &run->options.job.cpus;
    /* This machine's topology says nothing about another CPU's plan. */
    if (!(run->options.only_plan && run->cpu.foreign))
        hl_literals_from_machine(&run->metrics.context, run->cpu.machine,
                                 cpus->count > 0 ? cpus : NULL);
}

static bool add_implied_events(struct hl_stat_options *options)
{
    bool needs_duration = options->job.counts_regions; /* it is where a region's time is shown */
    for (size_t i = 0; i < options->events.count; i++)
        needs_duration &= !strstr(options->events.items[i], "duration_time");
    for (size_t i = 0; i < HL_MIN(options->detail, HL_COUNT(detailed_events)); i++) {
        if (!hl_array_push(&options->events, detailed_events[i]))
            return false;
    }
    return !needs_duration || hl_array_push(&options->events, "duration_time");
}

static bool make_plan(struct stat_run *run, const struct hl_metric_set *metrics,
                      struct hl_error *error)
{
    if (!add_implied_events(&run->options))
        return hl_fail_memory(error);
    run->request = (struct hl_plan_request){
        .encoder = run->cpu.encoder,
        .model = run->cpu.model,
        .events = run->options.events.items,
        .event_count = run->options.events.count,
        .metrics = metrics,
        .nmi_watchdog = hl_machine_has_nmi_watchdog(run->cpu.machine),
    };
    return hl_plan_make(&run->plan, &run->request, &run->faulty_event, error);
}

static bool plan_metrics(struct stat_run *run, struct hl_error *error)
{
    struct hl_stat_options *options = &run->options;
    describe_machine(run);
    if (!hl_metric_library_add_model(&options->metrics.library, run->cpu.model, error) ||
        !hl_metric_options_select(&options->metrics, &run->metrics, &run->outcome.warnings,
                                  error) ||
        !hl_stat_select_topdown(options, run->cpu.model, &run->metrics, error))
        return false;
    if (!run->cpu.foreign)
        hl_metric_set_keep_compatible(&run->metrics, run->cpu.machine);
    return make_plan(run, &run->metrics, error);
}

static bool has_only_software_events(const struct hl_plan *plan)
{
    for (size_t i = 0; i < plan->encoded.events.count; i++) {
        if (plan->encoded.events.items[i].kind != HL_EVENT_SOFTWARE)
            return false;
    }
    return true;
}

static bool names_table_events(const struct hl_plan *plan)
{
    for (size_t i = 0; i < plan->encoded.events.count; i++) {
        const struct hl_event *event = &plan->encoded.events.items[i];
        if (event->kind == HL_EVENT_UNCORE ||
            (event->kind == HL_EVENT_CORE && event->attr.type >= HL_TYPE_RAW))
            return true;
    }
    return false;
}

/* The usual ratios come with the default events, and with any events in text, if those suffice. */
static bool plan_events(struct stat_run *run, struct hl_error *error)
{
    struct hl_stat_options *options = &run->options;
    bool by_default = options->events.count == 0;
    if (by_default && !hl_array_push(&options->events, HL_USUAL_EVENTS))
        return hl_fail_memory(error);
    if (!make_plan(run, NULL, error))
        return false;

    /* The topology takes several files for each CPU. JSON stores it for later metrics. */
    bool counts_only_software =
        has_only_software_events(&run->plan) ||
        (by_default && !options->only_plan && hl_machine_core_pmus(run->cpu.machine)->count == 0);
    if (options->format.table_format == HL_FORMAT_JSON || !counts_only_software)
        describe_machine(run);
    run->metrics.context.literals[HL_LITERAL_TARGET_CPU] = options->job.cpus.count > 0;
    if (!hl_metric_options_set_literals(&options->metrics, &run->metrics.context, error))
        return false;
    if (options->only_plan ||
        !(by_default || options->rows.only_metrics || is_for_people(&options->format)))
        return true;
    options->job.evaluator_flags = HL_EVALUATE_ONLY_POSSIBLE;
    struct hl_metric_library *library = &options->metrics.library;
    static const char *const groups[] = {"Default", "Default2"};
    bool added = hl_metric_library_add_built_in(library, run->cpu.model, error);
    for (size_t i = 0; added && i <= options->detail && i < HL_COUNT(groups); i++)
        added = hl_metric_set_add(&run->metrics, library, groups[i], NULL, error) ||
                error->kind == HL_ERROR_NOT_FOUND;
    return added;
}

static bool prepare(struct stat_run *run, struct hl_error *error)
{
    struct hl_stat_options *options = &run->options;
    run->metrics.context = hl_metric_context_make();
    hl_metric_context_use_encoder(&run->metrics.context, run->cpu.encoder);
    if (options->all_cpus && !add_online_cpus(run->cpu.machine, &options->job.cpus, error))
        return false;
    if (!hl_metric_options_load(&options->metrics, &run->outcome.warnings, error))
        return false;
    bool has_metrics = options->metrics.selections.count > 0 || options->topdown;
    bool planned = has_metrics ? plan_metrics(run, error) : plan_events(run, error);
    if (!planned || has_metrics || names_table_events(&run->plan))
        hl_model_warn_of_old_tables(run->cpu.model, &run->outcome.warnings);
    return planned;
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
    const char *path = run->options.format.path;
    /* Which run of --drill is the last shows only after it. */
    job->hands_over_pipes = !run->options.drill && (!path || strcmp(path, "-") != 0);
    job->rewinds_input = (run->options.drill || job->in_passes) &&
                         (job->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR)) >= 0;
    job->counters_flags |=
        HL_COUNT_RAISE_FILE_LIMIT | (run->cpu.foreign ? HL_COUNT_FOREIGN_MODEL : 0);

    if (!hl_machine_is_host(job->machine))
        hl_warn(&run->outcome.warnings,
                "the events are encoded from %s but opened on this kernel, where its PMU numbers "
                "may mean other PMUs",
                run->options.cpu.sysfs);

    struct hl_count_output output;
    if (!hl_stat_prepare_report(&run->report, &run->options, run->cpu.model, error) ||
        !hl_count_output_open(&output, &run->options.format, job, &run->outcome, &run->report,
                              error))
        return hl_say_error(error);
    bool counted = hl_interrupts_begin(&interrupts, error);
    if (counted) {
        counted = hl_count(job, &run->outcome, error) &&
                  (!run->options.drill || hl_drill(&run->options, &run->request, &output, error));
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
    if (!prepare(run, &error)) {
        hl_say_warnings(&run->outcome.warnings);
        status = run->faulty_event ? hl_say_event_error(run->faulty_event, &error)
                                   : hl_say_error(&error);
    } else {
        status = run->options.only_plan ? show_plan(run, &error) : count(run, &error);
    }
    hl_topdown_report_free(&run->report);
    hl_plan_free(&run->plan);
    hl_metric_set_free(&run->metrics);
    hl_cpu_close(&run->cpu);
    return status;
}

static int count_under_control(struct stat_run *run)
{
    struct hl_error error;
    run->options.job.control = &run->control;
    int status = hl_control_open(&run->control, run->options.control, &error)
                     ? plan_and_count(run)
                     : hl_say_error(&error);
    hl_control_close(&run->control);
    return status;
}

static int run_stat(const struct hl_command *command, int argc, char **argv)
{
    struct stat_run run = {0};
    int status;
    if (hl_stat_options_parse(&run.options, command, argc, argv, &status))
        status = run.options.control ? count_under_control(&run) : plan_and_count(&run);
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
               "  hwlens stat --drill -- ./a                  find the bottleneck\n"
               "  hwlens stat -M datasource --passes -- ./a   where loads were served\n"
               "  hwlens stat -a -I 1000 --per-socket -e cycles,instructions\n"
               "  hwlens stat --plan --model power10 -M dL1_Reloads\n",
    .group = HL_GROUP_COUNT,
    .run = run_stat,
};
