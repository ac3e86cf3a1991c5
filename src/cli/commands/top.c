#include <inttypes.h>
#include <stdio.h>

#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/target_options.h"
#include "record/choice.h"
#include "terminal/held_output.h"
#include "terminal/keys.h"
#include "terminal/live.h"
#include "terminal/screen.h"

enum { USUAL_SECONDS = 5, MOST_SECONDS = 600, MOST_FREQUENCY = 1000000, LONGEST_PATH = 4000 };

struct request {
    struct hl_window_sampler sampler;
    const char *save_path;
    uint64_t seconds;
    bool no_heap;
};

static bool parse_source(const char *value, void *source, struct hl_error *error)
{
    return hl_sampling_source_parse(value, source, error);
}

static const char *problem_with(const struct request *request)
{
    const struct hl_sampling_request *sampling = &request->sampler.request;
    bool has_tasks = sampling->processes.count + sampling->threads.count > 0;
    if (has_tasks == (request->sampler.command.arguments != NULL))
        return "name either a command, or what to attach to with --pid or --tid";
    if (request->seconds < 1 || request->seconds > MOST_SECONDS)
        return "--seconds must be from 1 to 600";
    if (sampling->frequency > MOST_FREQUENCY)
        return "-F must be at most 1000000";
    if (!*request->save_path || strcmp(request->save_path, "-") == 0 ||
        strlen(request->save_path) > LONGEST_PATH)
        return "-o needs the name of a file";
    return NULL;
}

static bool sample_and_browse(struct request *request, struct hl_error *error)
{
    struct hl_window_sampler *sampler = &request->sampler;
    const struct hl_task_list *processes = &sampler->request.processes;
    char task[sizeof("process 2147483647 and more")];
    struct hl_browser_source source = {.name = task, .filter = &(struct hl_filter){0}};
    if (sampler->command.arguments)
        source.name = hl_base_name(sampler->command.arguments[0]);
    else
        snprintf(task, sizeof(task), "%s %d%s", processes->count ? "process" : "thread",
                 processes->count ? processes->items[0] : sampler->request.threads.items[0],
                 processes->count + sampler->request.threads.count > 1 ? " and more" : "");
    bool done = hl_window_sampler_start(sampler, error) &&
                hl_browse_live(&source, sampler, request->save_path, error);
    hl_window_sampler_free(sampler);
    return done;
}

static int run_command(struct request *request)
{
    struct hl_workload *workload = &request->sampler.workload;
    struct hl_held_output output;
    struct hl_error error;
    if (!hl_hold_output(&output, &error))
        return hl_say_error(&error);
    request->sampler.command.terminal_stand_in = output.for_command;
    bool done = sample_and_browse(request, &error);
    bool runs_on = workload->pid > 0 && !hl_workload_poll(workload);
    hl_release_output(&output);
    int status = done ? HL_EXIT_DONE : hl_say_error(&error);
    hl_screen_raise_caught_signal();
    if (runs_on)
        hl_say("%s runs on as process %d; `kill %d` ends it", workload->name, workload->pid,
               workload->pid);
    return workload->exit_status != 0 ? workload->exit_status : status;
}

static int top(struct request *request)
{
    struct hl_window_sampler *sampler = &request->sampler;
    struct hl_cpu cpu;
    struct hl_error error;
    if (!hl_screen_check(&error)) {
        hl_error_append(&error, "; `hwlens record`, then `hwlens report`, need none");
        return hl_say_error(&error);
    }
    if (!hl_cpu_open(&(struct hl_cpu_choice){0}, &cpu, &error))
        return hl_say_error(&error);
    sampler->request.machine = cpu.machine;
    sampler->request.encoder = cpu.encoder;
    sampler->request.may_raise_limits = true;
    sampler->length = request->seconds * 1000000000;
    sampler->tracks_heap = !request->no_heap;
    int status = HL_EXIT_DONE;
    if (sampler->command.arguments)
        status = run_command(request);
    else if (!sample_and_browse(request, &error))
        status = hl_say_error(&error);
    hl_cpu_close(&cpu);
    hl_screen_raise_caught_signal();
    return status;
}

static int parse_and_run(struct request *request, const struct hl_command *command, int argc,
                         char **argv)
{
    struct hl_sampling_request *sampling = &request->sampler.request;
    const struct hl_option options[] = {
        {'p', "pid", "LIST", "attach to these processes", .parse = hl_parse_tasks,
         .target = &sampling->processes},
        {'t', "tid", "LIST", "attach to these threads", .parse = hl_parse_tasks,
         .target = &sampling->threads},
        {0, "seconds", "N", "how far back to look (default 5)", .number = &request->seconds},
        {'o', "output", "FILE", "where the key w saves (default perf.data, then perf.data.1)",
         .text = &request->save_path},
        {0, "source", "SOURCE", "hardware, timer or page-faults (default: the first that works)",
         .parse = parse_source, .target = &sampling->source},
        {'F', "freq", "HZ", "samples a second, as for record", .number = &sampling->frequency},
        {'g', "callers", NULL, "record call chains", .flag = &sampling->call_chains},
        {'U', "all-user", NULL, "leave out the kernel", .flag = &sampling->user_only},
        {0, "no-heap", NULL, "do not track allocations", .flag = &request->no_heap},
    };
    struct hl_arguments arguments = {argc, argv, .runs_program = true};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    request->sampler.command.arguments = arguments.count > 0 ? arguments.values : NULL;
    const char *problem = problem_with(request);
    return problem ? hl_say_usage(command, "%s", problem) : top(request);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {.save_path = "perf.data", .seconds = USUAL_SECONDS};
    bool kept = true;
    for (int at = -1; kept && at < argc; at++)
        kept = hl_array_push(&request.sampler.command_line, at < 0 ? "hwlens" : argv[at]);
    if (!kept)
        hl_say("out of memory");
    int status = kept ? parse_and_run(&request, command, argc, argv) : HL_EXIT_FAILED;
    hl_array_free(&request.sampler.command_line);
    hl_array_free(&request.sampler.request.processes);
    hl_array_free(&request.sampler.request.threads);
    return status;
}

const struct hl_command hl_command_top = {
    .name = "top",
    .arguments = "[OPTIONS] (-p PID | [--] COMMAND [ARGUMENT...])",
    .summary = "browse the last few seconds of a running program",
    .details = "Quitting leaves the program running. A COMMAND reads nothing from the terminal,\n"
               "and its output is shown afterwards.\n\n"
               "The keys are those of browse, and:\n" HL_LIVE_KEYS_HELP,
    .group = HL_GROUP_PROFILE,
    .run = run,
};
