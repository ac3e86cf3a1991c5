#include "cli/commands/record.h"
#include "catalog/age.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/scan/totals.h"
#include "cli/messages.h"
#include "cli/record_options.h"
#include "machine/errata.h"
#include "record/choice_table.h"
#include "record/fallback.h"

static void tell(const char *message)
{
    hl_say("%s", message);
}

static void keep_quiet(const char *message)
{
    (void)message;
}

static void sum_up(const struct hl_record_options *options, const struct hl_record_outcome *outcome)
{
    const struct hl_record_totals *totals = &outcome->totals;
    const char *path = options->job.output.path;
    if (totals->lost > 0)
        hl_say("warning: %" PRIu64
               " samples were lost; lower the rate with -F or -c, or enlarge the buffers with -m",
               totals->lost);
    if (totals->collisions > 0)
        hl_say("warning: %" PRIu64 " samples were lost: %s", totals->collisions,
               hl_erratum_text(HL_ERRATUM_PEBS_COLLISIONS));
    if (options->quiet)
        return;
    hl_say("recorded %" PRIu64 " samples (source: %s), %.0f%% with a data address, to %s (%.2f MB)",
           totals->samples, hl_sampling_source_name(outcome->source),
           hl_percent(totals->with_address, totals->samples),
           strcmp(path, "-") == 0 ? "standard output" : path, (double)outcome->bytes / 1e6);
}

static int record(struct hl_record_options *options)
{
    struct hl_record_job *job = &options->job;
    struct hl_record_outcome outcome;
    struct hl_interrupts interrupts;
    struct hl_error error;
    job->interrupts = &interrupts;
    job->tell = options->quiet ? keep_quiet : tell;
    job->request.may_raise_limits = true;
    if (!hl_interrupts_begin(&interrupts, &error))
        return hl_say_error(&error);
    bool recorded = hl_record(job, &outcome, &error);
    if (recorded)
        sum_up(options, &outcome);
    int own_status = recorded ? HL_EXIT_DONE : hl_say_error(&error);
    hl_interrupts_end(&interrupts);
    return outcome.exit_status != 0 ? outcome.exit_status : own_status;
}

static int show_plan(const struct hl_record_options *options)
{
    struct hl_choice choice = {0};
    struct hl_error error;
    struct hl_table *table = hl_open_best_source(&choice, NULL, &options->job.request, &error)
                                 ? hl_choice_table(&choice, &error)
                                 : NULL;
    hl_choice_free(&choice);
    return hl_present(&options->presentation, table, &error);
}

/* Here, so that a mistake can be shown with a mark under its place. */
static int check_events(const struct hl_sampling_request *request)
{
    struct hl_event_list list = {0};
    struct hl_error error;
    int status = HL_EXIT_DONE;
    for (size_t at = 0; status == HL_EXIT_DONE && at < request->events.count; at++) {
        if (!hl_encode(request->encoder, request->events.items[at], &list, &error))
            status = hl_say_event_error(request->events.items[at], &error);
    }
    hl_event_list_free(&list);
    return status;
}

static void say_if_tables_are_old(const struct hl_model *model)
{
    struct hl_warnings warnings = {0};
    hl_model_warn_of_old_tables(model, &warnings);
    hl_say_warnings(&warnings);
    hl_warnings_free(&warnings);
}

static int plan_and_record(struct hl_record_options *options)
{
    struct hl_cpu cpu;
    struct hl_error error;
    if (!hl_cpu_open(&options->cpu, &cpu, &error))
        return hl_say_error(&error);
    options->job.request.machine = cpu.machine;
    options->job.request.encoder = cpu.encoder;
    int status = check_events(&options->job.request);
    if (status != HL_EXIT_DONE)
        say_if_tables_are_old(cpu.model);
    else
        status = options->only_plan ? show_plan(options) : record(options);
    hl_cpu_close(&cpu);
    return status;
}

int hl_run_record(const struct hl_command *command, int argc, char **argv,
                  enum hl_record_alias alias)
{
    struct hl_record_options options = {0};
    int status = HL_EXIT_FAILED;
    bool kept = true;
    for (int at = -1; kept && at < argc; at++)
        kept = hl_array_push(&options.job.output.command_line, at < 0 ? "hwlens" : argv[at]);
    if (!kept)
        hl_say("out of memory");
    else if (hl_record_options_parse(&options, command, argc, argv, alias, &status))
        status = plan_and_record(&options);
    hl_record_options_free(&options);
    return status;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    return hl_run_record(command, argc, argv, HL_AS_RECORD);
}

const struct hl_command hl_command_record = {
    .name = "record",
    .arguments = "[OPTIONS] [--] [COMMAND [ARGUMENT...]]",
    .summary = "sample memory accesses into a perf.data file",
    .details =
        "It uses the CPU's memory sampling where there is one, else a timer, else page faults.\n\n"
        "Examples:\n"
        "  hwlens record -- ./server && hwlens report\n"
        "  hwlens record -g -p 4242 --duration 10\n"
        "  hwlens record -o - -- ./server | hwlens report -i -\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
