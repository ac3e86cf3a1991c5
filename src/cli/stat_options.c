#include "cli/stat_options.h"

#include "cli/messages.h"
#include "cli/present.h"
#include "cli/target_options.h"

#define MOST_MILLISECONDS (UINT64_C(1000) * 3600 * 24 * 365)

/* Flags that only take effect together with others. */
struct switches {
    bool json;
    bool breakdowns[HL_BREAKDOWN_THREAD + 1];
    bool no_inherit;
    bool user_only;
    bool kernel_only;
};

static bool parse_format(const char *value, void *target, struct hl_error *error)
{
    struct hl_count_format *format = target;
    format->prometheus = hl_equal_ignoring_case(value, "prometheus");
    return format->prometheus || hl_parse_format(value, &format->table_format, error) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not text, json, csv or prometheus", value);
}

static bool parse_separator(const char *value, void *separator, struct hl_error *error)
{
    *(const char **)separator = strcmp(value, "\\t") == 0 ? "\t" : value;
    return *value || hl_fail(error, HL_ERROR_USAGE, "the separator is empty");
}

static bool parse_milliseconds(const char *value, void *nanoseconds, struct hl_error *error)
{
    uint64_t milliseconds;
    if (!hl_parse_unsigned(hl_span_of(value), 10, &milliseconds) || milliseconds == 0 ||
        milliseconds > MOST_MILLISECONDS)
        return hl_fail(error, HL_ERROR_USAGE,
                       "'%s' is not a number of milliseconds from 1 to a year's worth", value);
    *(uint64_t *)nanoseconds = milliseconds * 1000000;
    return true;
}

static bool parse_delay(const char *value, void *nanoseconds, struct hl_error *error)
{
    *(uint64_t *)nanoseconds = strcmp(value, "-1") == 0 ? HL_UNTIL_ENABLED : 0;
    return strcmp(value, "-1") == 0 || strcmp(value, "0") == 0 ||
           parse_milliseconds(value, nanoseconds, error) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is neither -1 nor up to a year's milliseconds",
                   value);
}

static bool count_occurrence(const char *value, void *count, struct hl_error *error)
{
    (void)value;
    (void)error;
    ++*(unsigned *)count;
    return true;
}

static bool add_cgroup(struct hl_stat_options *options, struct hl_span name)
{
    struct hl_string_list *cgroups = &options->job.cgroups;
    for (size_t i = 0; i < cgroups->count; i++) {
        if (hl_span_is(name, cgroups->items[i]))
            return true;
    }
    const char *copy = hl_arena_substring(&options->arena, name.text, name.length);
    return copy && hl_array_push(cgroups, copy);
}

static bool parse_cgroups(const char *value, void *target, struct hl_error *error)
{
    struct hl_stat_options *options = target;
    struct hl_span rest = hl_span_of(value);
    for (struct hl_span name; hl_span_split(&rest, ',', &name);) {
        if (name.length > 0 && !add_cgroup(options, name))
            return hl_fail_memory(error);
    }
    return options->job.cgroups.count > 0 || hl_fail(error, HL_ERROR_USAGE, "no cgroup is named");
}

/* Returns what is wrong, or NULL. */
static const char *apply_switches(struct hl_stat_options *options, const struct switches *switches)
{
    struct hl_count_job *job = &options->job;
    for (size_t i = 0; i < HL_COUNT(switches->breakdowns); i++) {
        if (switches->breakdowns[i] && job->breakdown != HL_BREAKDOWN_NONE)
            return "choose one of -A and the --per options";
        if (switches->breakdowns[i])
            job->breakdown = (enum hl_breakdown)i;
    }
    if (switches->user_only && switches->kernel_only)
        return "--all-user and --all-kernel exclude each other";
    if (options->topdown_levels > HL_MAX_TOPDOWN_LEVEL)
        return "--td-level goes up to 8";
    options->topdown |= options->drill || options->topdown_levels > 0;
    job->inherit = !switches->no_inherit;
    job->counters_flags = (switches->user_only ? HL_COUNT_USER_ONLY : 0) |
                          (switches->kernel_only ? HL_COUNT_KERNEL_ONLY : 0);
    options->all_cpus = (options->all_cpus || job->cgroups.count > 0) && job->cpus.count == 0;
    return NULL;
}

static const char *check_own_threads(const struct hl_stat_options *options)
{
    const struct hl_count_job *job = &options->job;
    if (job->interval > 0)
        return "a command's threads give their counts only as they end, so --per-thread with -I "
               "needs -p";
    if (job->runs > 1 || job->in_passes || options->drill)
        return "each run has other threads, so --per-thread goes with none of -r, --passes and "
               "--drill";
    if (job->counts_regions && (job->delay > 0 || options->control))
        return "with --regions --per-thread the marks alone start and stop counting, so -D and "
               "--control do not apply";
    return NULL;
}

static const char *check_target(const struct hl_stat_options *options)
{
    const struct hl_count_job *job = &options->job;
    bool has_cpus = options->all_cpus || job->cpus.count > 0;
    bool has_tasks = job->processes.count + job->threads.count > 0;
    if (has_cpus && has_tasks)
        return "count either tasks (-p, -t) or CPUs (-a, -C, -G)";
    if (!has_cpus && !has_tasks && !job->command)
        return "name a command to count, or a target with -p, -t, -a or -C";
    if (job->counts_regions && (!job->command || has_tasks || job->interval > 0 || options->drill))
        return "--regions needs a command that marks them, and goes with none of -p, -t, -I and "
               "--drill";
    if (job->breakdown == HL_BREAKDOWN_THREAD && has_cpus)
        return "--per-thread needs a command, -p or -t, and no CPUs";
    if (job->breakdown == HL_BREAKDOWN_THREAD)
        return has_tasks ? NULL : check_own_threads(options);
    if (job->breakdown != HL_BREAKDOWN_NONE && !has_cpus)
        return "counts by CPU, core, die, socket or node need -a or -C";
    return NULL;
}

static const char *check_schedule(const struct hl_count_job *job)
{
    if (job->runs == 0)
        return "-r needs at least 1 run";
    if ((job->runs > 1 || job->in_passes) && !job->command)
        return "-r and --passes need a command to run again";
    if ((job->runs > 1 || job->in_passes) && job->interval > 0)
        return "-I follows one run, so it cannot go with -r or --passes";
    if (job->interval_limit > 0 && job->interval == 0)
        return "--interval-count needs -I";
    return NULL;
}

static const char *check(const struct hl_stat_options *options)
{
    const struct hl_count_format *format = &options->format;
    if (format->separator && (format->prometheus || format->table_format != HL_FORMAT_TEXT))
        return "-x and --format each choose a format; give one";
    if (options->only_plan)
        return format->separator || format->prometheus ? "--plan prints text, json or csv" : NULL;
    if (options->drill &&
        (!options->job.command || options->job.interval > 0 || format->prometheus))
        return "--drill needs a command to run again, and goes with neither -I nor prometheus";
    if (options->job.delay == HL_UNTIL_ENABLED && !options->control)
        return "-D -1 waits for the command 'enable', so it needs --control";
    const char *problem = check_target(options);
    return problem ? problem : check_schedule(&options->job);
}

bool hl_stat_options_parse(struct hl_stat_options *options, const struct hl_command *command,
                           int argc, char **argv, int *exit_status)
{
    *options = (struct hl_stat_options){.job = {.runs = 1}};
    struct hl_count_job *job = &options->job;
    struct switches switches = {0};
    bool *per = switches.breakdowns;
    // clang-format off
    const struct hl_option table[] = {
        {'e', "event", "EVENTS", "events and {groups}, separated by commas",
         .list = &options->events},
        HL_METRIC_OPTIONS(&options->metrics),
        {0, "topdown", NULL, "count the first top-down levels, and name the bottleneck",
         .flag = &options->topdown},
        {0, "drill", NULL, "as --topdown, then rerun the command for each level of the bottleneck",
         .flag = &options->drill},
        {0, "td-level", "N", "how deep --topdown or --drill goes (usually 2 and 4)",
         .number = &options->topdown_levels},
        HL_ROW_OPTIONS(&options->rows),
        {'d', "detailed", NULL, "add cache events; -dd also TLBs, and -ddd prefetches",
         .parse = count_occurrence, .target = &options->detail},
        {0, "all-user", NULL, "count only user space", .flag = &switches.user_only},
        {0, "all-kernel", NULL, "count only the kernel", .flag = &switches.kernel_only},

        {'p', "pid", "PIDS", "count these processes", .parse = hl_parse_tasks,
         .target = &job->processes},
        {'t', "tid", "TIDS", "count these threads", .parse = hl_parse_tasks, .target = &job->threads},
        {'a', "all-cpus", NULL, "count every CPU", .flag = &options->all_cpus},
        {'C', "cpu", "CPUS", "count these CPUs, such as 0,4-7", .parse = hl_parse_cpus,
         .target = &job->cpus},
        {'G', "cgroup", "NAMES", "count each of these cgroups", .parse = parse_cgroups,
         .target = options},
        {'i', "no-inherit", NULL, "leave out new threads and processes",
         .flag = &switches.no_inherit},

        {'A', "no-aggr", NULL, "rows for each CPU", .flag = &per[HL_BREAKDOWN_CPU]},
        {0, "per-core", NULL, "rows for each core", .flag = &per[HL_BREAKDOWN_CORE]},
        {0, "per-die", NULL, "rows for each die", .flag = &per[HL_BREAKDOWN_DIE]},
        {0, "per-socket", NULL, "rows for each socket", .flag = &per[HL_BREAKDOWN_SOCKET]},
        {0, "per-node", NULL, "rows for each NUMA node", .flag = &per[HL_BREAKDOWN_NODE]},
        {0, "per-thread", NULL, "rows for each thread", .flag = &per[HL_BREAKDOWN_THREAD]},
        {0, "regions", NULL, "rows for each region that the command marks with libhwlens",
         .flag = &job->counts_regions},

        {'D', "delay", "MS", "start counting after MS milliseconds; -1 leaves it to --control",
         .parse = parse_delay, .target = &job->delay},
        {0, "control", "PIPES", "take 'enable' and 'disable' from fifo:IN[,ACK] or fd:IN[,ACK]",
         .text = &options->control},
        {'I', "interval-print", "MS", "print the counts of every MS milliseconds",
         .parse = parse_milliseconds, .target = &job->interval},
        {0, "interval-count", "N", "stop after N intervals", .number = &job->interval_limit},
        {0, "timeout", "MS", "stop after MS milliseconds", .parse = parse_milliseconds,
         .target = &job->time_limit},
        {'r', "repeat", "N", "run the command N times; print means and their spread",
         .number = &job->runs},
        {0, "passes", NULL, "run the command as often as it takes to avoid multiplexing",
         .flag = &job->in_passes},
        {0, "plan", NULL, "show the groups of events, and count nothing",
         .flag = &options->only_plan},
        HL_CPU_OPTIONS(&options->cpu),

        {0, "format", "FORMAT", "text (the default), json, csv or prometheus",
         .parse = parse_format, .target = &options->format},
        {'j', "json-output", NULL, "the same as --format json", .flag = &switches.json},
        {'x', "field-separator", "SEP", "lines of fields as perf prints them",
         .parse = parse_separator, .target = &options->format.separator},
        {'o', "output", "FILE", "write the result to FILE, not to standard error",
         .text = &options->format.path},
        {.name = "stdio"},
    };
    // clang-format on
    struct hl_arguments arguments = {argc, argv, .runs_program = true};
    if (!hl_parse_options(command, table, HL_COUNT(table), &arguments)) {
        *exit_status = arguments.exit_status;
        return false;
    }
    job->command = arguments.count > 0 ? arguments.values : NULL;

    if (switches.json)
        options->format.table_format = HL_FORMAT_JSON;
    const char *problem = apply_switches(options, &switches);
    problem = problem ? problem : check(options);
    if (problem)
        *exit_status = hl_say_usage(command, "%s", problem);
    return !problem;
}

void hl_stat_options_free(struct hl_stat_options *options)
{
    hl_array_free(&options->events);
    hl_metric_options_free(&options->metrics);
    hl_array_free(&options->job.cpus);
    hl_array_free(&options->job.cgroups);
    hl_array_free(&options->job.processes);
    hl_array_free(&options->job.threads);
    hl_arena_free(&options->arena);
}
