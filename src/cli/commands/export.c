#include <unistd.h>

#include "analysis/scan/summary.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/progress_bar.h"
#include "cli/recording_options.h"
#include "export/export.h"

static bool parse_exporter(const char *value, void *target, struct hl_error *error)
{
    static const struct {
        const char *name;
        hl_exporter *write;
    } formats[] = {{"csv", hl_export_csv},
                   {"jsonl", hl_export_jsonl},
                   {"pprof", hl_export_pprof},
                   {"folded", hl_export_folded}};
    for (size_t at = 0; at < HL_COUNT(formats); at++) {
        if (hl_equal_ignoring_case(value, formats[at].name)) {
            *(hl_exporter **)target = formats[at].write;
            return true;
        }
    }
    return hl_fail(error, HL_ERROR_USAGE, "'%s' is not csv, jsonl, pprof or folded", value);
}

static int export(const struct hl_recording_options *recording, hl_exporter *write,
                  const char *path)
{
    struct hl_error error, later;
    struct hl_session *session = hl_open_recording(recording, path, &error);
    if (!session)
        return hl_say_error(&error);
    /* Standard output may be the terminal too. */
    hl_progress_bar_erase();
    if (!path)
        session->progress = (struct hl_progress){0};

    struct hl_output output;
    struct hl_warnings warnings = {0};
    bool done = hl_output_open(&output, path, STDOUT_FILENO, &error);
    if (done) {
        struct hl_scan *scan = hl_scan_new(session, &recording->filter);
        done = write(scan, &output, &error);
        if (done)
            hl_scan_warnings(scan, &warnings);
        hl_scan_free(scan);
        done = hl_output_close(&output, done ? &error : &later) && done;
    }
    hl_progress_bar_erase();
    hl_say_warnings(&warnings);
    hl_warnings_free(&warnings);
    hl_session_close(session);
    return done ? HL_EXIT_DONE : hl_say_error(&error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_recording_options recording = {0};
    hl_exporter *write = hl_export_csv;
    const char *path = NULL;
    const struct hl_option options[] = {
        {0, "format", "FORMAT", "csv (the default), jsonl, pprof or folded",
         .parse = parse_exporter, .target = (void *)&write},
        {'o', "output", "FILE", "write to FILE", .text = &path},
        HL_INLINE_OPTIONS(&recording),
        HL_RECORDING_OPTIONS(&recording),
    };
    struct hl_arguments arguments = {argc, argv};
    int status;
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        status = arguments.exit_status;
    else if (write == hl_export_pprof && !path && isatty(STDOUT_FILENO))
        status = hl_say_usage(command, "a pprof file is not for a terminal: name one with -o");
    else
        status = export(&recording, write, path);
    hl_recording_options_free(&recording);
    return status;
}

const struct hl_command hl_command_export = {
    .name = "export",
    .arguments = "[OPTIONS]",
    .summary = "write samples for other tools",
    .details = "Examples:\n"
               "  hwlens export --format csv -o samples.csv\n"
               "  hwlens export --format pprof -o profile.pb.gz && pprof -tags profile.pb.gz\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
