#include "dump/dump.h"

#include <unistd.h>

#include "base/workers.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "cli/recording_options.h"

#define MOST_WORKERS 16 /* beyond this, the one that writes holds up the rest */

static bool write_dump(struct hl_recording *recording, const struct hl_presentation *presentation,
                       unsigned workers, struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_progress progress = hl_progress_bar();
    struct hl_scan_options scan = {.workers = workers, .progress = &progress};
    struct hl_output output;
    if (!hl_recording_scan(recording, &scan, error) ||
        !hl_output_open(&output, presentation->path, STDOUT_FILENO, error))
        return false;
    hl_progress_bar_erase();

    struct hl_dump_options options = {
        .json = presentation->format == HL_FORMAT_JSON,
        .top = presentation->top,
        .workers = workers,
        /* Standard output may end up on the terminal too, through a pager or grep. */
        .progress = presentation->path ? &progress : NULL,
    };
    struct hl_error later;
    bool done = hl_dump(&output, recording, &options, warnings, error);
    hl_progress_bar_erase();
    return hl_output_close(&output, done ? error : &later) && done;
}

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
        {0, "format", "FORMAT", "text (the default) or json", .parse = hl_parse_format,
         .target = &presentation.format},
        HL_OUTPUT_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .most_operands = 0};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    if (presentation.format == HL_FORMAT_CSV)
        return hl_say_usage(command, "records have no common columns; use --format json");

    struct hl_error error;
    struct hl_recording *recording =
        hl_check_output(input, presentation.path, &error) ? hl_recording_open(input, &error) : NULL;
    if (!recording)
        return hl_say_error(&error);

    struct hl_warnings warnings = {0};
    unsigned workers = (unsigned)HL_MIN(jobs ? jobs : hl_workers_available(), MOST_WORKERS);
    bool done = write_dump(recording, &presentation, workers, &warnings, &error);
    hl_say_warnings(&warnings);
    hl_warnings_free(&warnings);
    hl_recording_close(recording);
    return done ? HL_EXIT_DONE : hl_say_error(&error);
}

const struct hl_command hl_command_dump = {
    .name = "dump",
    .arguments = "[OPTIONS]",
    .summary = "print every record of a recording, with IBS registers decoded",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
