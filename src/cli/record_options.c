#include "cli/record_options.h"

#include <string.h>
#include <unistd.h>

#include "analysis/scan/filter.h"
#include "cli/messages.h"
#include "cli/target_options.h"
#include "record/call_graph.h"

enum { MOST_COMPRESSION = 22, MOST_RING_PAGES = 1 << 20 };
#define MOST_SECONDS 1e9

static bool parse_source(const char *value, void *target, struct hl_error *error)
{
    return hl_sampling_source_parse(value, target, error);
}

static bool parse_type(const char *value, void *directions, struct hl_error *error)
{
    struct hl_filter filter = {0};
    bool parsed = hl_filter_add_directions(&filter, value, error);
    *(unsigned *)directions |= filter.directions;
    return parsed;
}

/* perf's tags for the hardware's memory events are not events of the catalog. */
static bool parse_event(const char *value, void *target, struct hl_error *error)
{
    static const struct {
        const char *tag;
        unsigned directions;
    } tags[] = {{"ldlat-loads", HL_OP_LOAD},
                {"ldlat-stores", HL_OP_STORE},
                {"mem-ldst", HL_OP_LOAD | HL_OP_STORE}};
    struct hl_sampling_request *request = target;
    for (size_t at = 0; at < HL_COUNT(tags); at++) {
        if (strcmp(value, tags[at].tag) == 0) {
            request->directions |= tags[at].directions;
            return true;
        }
    }
    return hl_array_push(&request->events, value) || hl_fail_memory(error);
}

static bool parse_positive(const char *value, void *number, struct hl_error *error)
{
    return (hl_parse_unsigned(hl_span_of(value), 0, number) && *(uint64_t *)number > 0 &&
            *(uint64_t *)number <= INT64_MAX) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not a whole number above 0", value);
}

static bool parse_frequency(const char *value, void *frequency, struct hl_error *error)
{
    /* Any rate that is too high is lowered to the kernel's limit. */
    return parse_positive(strcmp(value, "max") == 0 ? "1000000" : value, frequency, error);
}

static bool parse_latency(const char *value, void *target, struct hl_error *error)
{
    struct hl_sampling_request *request = target;
    request->has_least_latency = true;
    return (hl_parse_unsigned(hl_span_of(value), 0, &request->least_latency) &&
            request->least_latency <= UINT16_MAX) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not a number of cycles up to %d", value,
                   UINT16_MAX);
}

static bool parse_time(const char *value, double unit, uint64_t *nanoseconds,
                       struct hl_error *error)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    struct hl_span number = hl_span_of(value);
    for (size_t at = 0; at < HL_COUNT(units); at++) {
        if (hl_ends_with(value, units[at].suffix)) {
            number.length -= strlen(units[at].suffix);
            unit = units[at].seconds;
            break;
        }
    }
    double count;
    if (!hl_parse_real(number, &count) || !(count >= 0 && count * unit < MOST_SECONDS))
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a time such as 2.5s or 500ms", value);
    *nanoseconds = (uint64_t)(count * unit * 1e9);
    return true;
}

static bool parse_duration(const char *value, void *nanoseconds, struct hl_error *error)
{
    return parse_time(value, 1, nanoseconds, error) &&
           (*(uint64_t *)nanoseconds > 0 ||
            hl_fail(error, HL_ERROR_USAGE, "it must be longer than 0"));
}

static bool parse_delay(const char *value, void *nanoseconds, struct hl_error *error)
{
    return parse_time(value, 1e-3, nanoseconds, error);
}

static bool parse_compression(const char *value, void *target, struct hl_error *error)
{
    uint64_t level = 1;
    if (value && (!hl_parse_unsigned(hl_span_of(value), 10, &level) || level > MOST_COMPRESSION))
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a level from 0 to %d", value,
                       MOST_COMPRESSION);
    *(int *)target = (int)level;
    return true;
}

static bool parse_call_graph(const char *value, void *target, struct hl_error *error)
{
    struct hl_sampling_request *request = target;
    uint64_t bytes = 0;
    request->call_chains = true;
    request->only_frame_pointers = strcmp(value, "fp") == 0;
    if (strcmp(value, "lbr") == 0)
        return hl_fail(error, HL_ERROR_USAGE,
                       "hwlens reads LBR call stacks, but does not record them; use dwarf");
    if (hl_starts_with(value, "dwarf,")) {
        if (!hl_parse_unsigned(hl_span_of(value + strlen("dwarf,")), 0, &bytes) || bytes == 0 ||
            bytes > HL_MOST_STACK_BYTES)
            return hl_fail(error, HL_ERROR_USAGE, "the size in '%s' is not from 1 to %d bytes",
                           value, HL_MOST_STACK_BYTES);
    } else if (!request->only_frame_pointers && strcmp(value, "dwarf") != 0) {
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not dwarf, dwarf,BYTES or fp", value);
    }
    request->stack_bytes = (uint32_t)hl_round_up(bytes, sizeof(uint64_t));
    return true;
}

static const char *contradiction(const struct hl_record_options *options, bool all_cpus)
{
    const struct hl_sampling_request *request = &options->job.request;
    bool has_tasks = request->processes.count + request->threads.count > 0;
    if (request->frequency && request->period)
        return "give a rate with -F or a period with -c, not both";
    if (request->user_only && request->kernel_only)
        return "--all-user and --all-kernel leave nothing to sample";
    if (request->events.count > 0 && request->source != HL_SAMPLING_BEST)
        return "give events with -e or a source with --source, not both";
    if (all_cpus && has_tasks)
        return "-a samples every task, so it cannot go with --pid or --tid";
    if (request->ring_pages > MOST_RING_PAGES || (request->ring_pages & (request->ring_pages - 1)))
        return "-m needs a power of two, up to 1048576 pages";
    if (options->only_plan)
        return NULL;
    if (!options->job.command && !has_tasks && !options->job.samples_all_tasks)
        return "name a command, or what to attach to with --pid, --tid, -a or -C";
    if (strcmp(options->job.output.path, "-") == 0 && isatty(STDOUT_FILENO))
        return "a recording is not for a terminal: pipe it, or name a file with -o";
    return NULL;
}

bool hl_record_options_parse(struct hl_record_options *options, const struct hl_command *command,
                             int argc, char **argv, enum hl_record_alias alias, int *exit_status)
{
    struct hl_record_job *job = &options->job;
    struct hl_sampling_request *request = &job->request;
    bool all_cpus = false, no_heap = false, no_cache = false, watch = false;
    bool as_perf_mem = alias == HL_AS_MEM_RECORD;
    const struct hl_option table[] = {
        {'o', "output", "FILE", "the recording (default perf.data; - for standard output)",
         .text = &options->presentation.path},
        {0, "source", "SOURCE", "hardware, timer or page-faults (default: the first that works)",
         .parse = parse_source, .target = &request->source},
        {'e', "event", "EVENTS", "sample these events instead", .parse = parse_event,
         .target = request},
        {as_perf_mem ? 't' : 0, "type", "TYPE", "only load, or only store", .parse = parse_type,
         .target = &request->directions},
        {as_perf_mem ? 0 : 'p', "pid", "LIST", "attach to these processes", .parse = hl_parse_tasks,
         .target = &request->processes},
        {as_perf_mem ? 0 : 't', "tid", "LIST", "attach to these threads", .parse = hl_parse_tasks,
         .target = &request->threads},
        {'a', "all-cpus", NULL, "sample everything that runs", .flag = &all_cpus},
        {'C', "cpu", "LIST", "sample on these CPUs, such as 0,4-7", .parse = hl_parse_cpus,
         .target = &request->cpus},
        {0, "duration", "SECONDS", "stop after this long, and end the command",
         .parse = parse_duration, .target = &job->duration},
        {'D', "delay", "MS", "wait this long before sampling", .parse = parse_delay,
         .target = &job->delay},
        {'F', "freq", "HZ", "samples a second (default 4000; for the timer, 1200)",
         .parse = parse_frequency, .target = &request->frequency},
        {'c', "count", "N", "a sample every N events", .parse = parse_positive,
         .target = &request->period},
        {'l', "ldlat", "CYCLES", "only loads that take this long (Intel's default is 30)",
         .parse = parse_latency, .target = request},
        {0, "l3missonly", NULL, "only accesses that miss L3 (AMD)",
         .flag = &request->l3_misses_only},
        {0, "first-touch", NULL, "also record each page fault", .flag = &request->first_touch},
        {0, "watch", NULL, "catch the writers of suspect lines with watchpoints, for sharing",
         .flag = &watch},
        {as_perf_mem ? 'p' : 0, "phys-data", NULL, "record physical addresses",
         .flag = &request->physical_addresses},
        {0, "data-page-size", NULL, "record the size of each page", .flag = &request->page_sizes},
        {0, "code-page-size", NULL, "record the size of each instruction's page",
         .flag = &request->code_page_sizes},
        {'g', "callers", NULL, "record call chains", .flag = &request->call_chains},
        {0, "call-graph", "METHOD", "as -g, by dwarf[,BYTES] (the default) or only by fp",
         .parse = parse_call_graph, .target = request},
        {'U', "all-user", NULL, "leave out the kernel", .flag = &request->user_only},
        {'K', "all-kernel", NULL, "sample only the kernel", .flag = &request->kernel_only},
        {0, "no-heap", NULL, "do not track allocations", .flag = &no_heap},
        {'N', "no-buildid-cache", NULL, "do not keep the programs in ~/.debug", .flag = &no_cache},
        {'z', "compression-level", "N", "compress with zstd", .parse = parse_compression,
         .target = &job->output.compression_level, .value_optional = true},
        {'m', "mmap-pages", "N", "pages in each CPU's buffer", .parse = parse_positive,
         .target = &request->ring_pages},
        {'q', "quiet", NULL, "say nothing but errors", .flag = &options->quiet},
        {0, "plan", NULL, "show the events that would be opened, and stop",
         .flag = &options->only_plan},
        HL_FORMAT_OPTION(&options->presentation),
        HL_CPU_OPTIONS(&options->cpu),
        /* What these turn on in perf is always on. */
        {'d', "data"},
        {'W', "weight"},
        {0, "sample-cpu"},
        {0, "stdio"},
    };
    struct hl_arguments arguments = {argc, argv, .runs_program = true};
    if (!hl_parse_options(command, table, HL_COUNT(table), &arguments)) {
        *exit_status = arguments.exit_status;
        return false;
    }
    job->command = arguments.count > 0 ? arguments.values : NULL;
    job->output.path = options->presentation.path ? options->presentation.path : "perf.data";
    job->samples_all_tasks = all_cpus || request->cpus.count > 0;
    request->watching = watch                       ? HL_WATCH_ALWAYS
                        : alias == HL_AS_C2C_RECORD ? HL_WATCH_WITH_TIMER
                                                    : HL_WATCH_NEVER;
    job->tracks_heap = !no_heap;
    if (!no_cache)
        job->output.kept_binaries = job->samples_all_tasks ? HL_KEEP_UNREACHABLE : HL_KEEP_ALL;
    const char *problem = contradiction(options, all_cpus);
    if (problem)
        *exit_status = hl_say_usage(command, "%s", problem);
    if (request->events.count > 0)
        request->source = HL_SAMPLING_EVENTS;
    return !problem;
}

void hl_record_options_free(struct hl_record_options *options)
{
    struct hl_sampling_request *request = &options->job.request;
    hl_array_free(&request->events);
    hl_array_free(&request->processes);
    hl_array_free(&request->threads);
    hl_array_free(&request->cpus);
    hl_array_free(&options->job.output.command_line);
}
