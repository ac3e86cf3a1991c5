#include "analysis/results/info.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "cli/recording_options.h"

static int run(const struct hl_command *command, int argc, char **argv)
{
    const char *input = NULL;
    unsigned jobs = 0;
    struct hl_presentation presentation = {0};
    const struct hl_option options[] = {
        {'i', "input", "FILE", "the recording (default: perf.data; - is standard input)",
         .text = &input},
        {'j', "jobs", "N", "threads to use (default: one for each CPU)", .parse = hl_parse_jobs,
         .target = &jobs},
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .most_operands = 1};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    if (input && arguments.count > 0)
        return hl_say_usage(command, "name one recording, with -i or without");

    struct hl_error error;
    struct hl_progress progress = hl_progress_bar();
    const char *path = arguments.count > 0 ? arguments.values[0] : input;
    if (!hl_check_output(path, presentation.path, &error))
        return hl_say_error(&error);
    return hl_present(&presentation, hl_recording_info(path, jobs, &progress, &error), &error);
}

const struct hl_command hl_command_info = {
    .name = "info",
    .arguments = "[OPTIONS] [-i FILE]",
    .summary = "show a recording's machine, events and totals",
    .details =
        "With --format json it also lists each event's attributes, the PMUs and the build IDs.\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
