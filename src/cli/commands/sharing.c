#include <math.h>

#include "analysis/sharing/table.h"
#include "cli/gate.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/recording_options.h"
#include "render/sharing.h"

enum { TEXT_LINES = 10 };

struct request {
    struct hl_recording_options recording;
    struct hl_sharing_options sharing;
    struct hl_presentation presentation;
    double limit;
};

static int present(const struct hl_presentation *presentation, const struct hl_sharing *sharing)
{
    struct hl_error error;
    struct hl_table *table = hl_sharing_table(sharing, &error);
    if (presentation->format != HL_FORMAT_TEXT)
        return hl_present(presentation, table, &error);
    struct hl_output output;
    int status;
    if (!hl_begin_screen(presentation, &output, table, &error, &status))
        return status;
    hl_render_sharing(&output, sharing);
    return hl_end_screen(&output, table);
}

/* A run passes only if what the samples could not show would not put it over the limit. */
static int apply_gate(int status, double limit, const struct hl_sharing *sharing)
{
    bool may_be_over = !sharing->can_tell || sharing->percent + sharing->gap.percent > limit;
    if (status != HL_EXIT_DONE || isnan(limit) || sharing->percent > limit || !may_be_over)
        return hl_apply_gate(status, limit, sharing->percent, "contended lines take");
    hl_say("cannot tell whether contention is within the limit of %g%%. %s", limit,
           sharing->gap.cause);
    return HL_EXIT_FAILED;
}

static int show_sharing(struct hl_scan *scan, void *context)
{
    struct request *request = context;
    const struct hl_presentation *presentation = &request->presentation;
    request->sharing.top = presentation->top == 0 && presentation->format == HL_FORMAT_TEXT
                               ? TEXT_LINES
                               : (size_t)presentation->top;
    struct hl_error error;
    hl_scan_scale(scan);
    const struct hl_sharing *sharing = hl_collect_sharing(scan, &request->sharing);
    if (!hl_scan_run(scan, &error))
        return hl_say_error(&error);
    return apply_gate(present(presentation, sharing), request->limit, sharing);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {.limit = NAN};
    const struct hl_option options[] = {
        {0, "fail-over", "PERCENT", "exit with 1 if contended lines take more, or it cannot tell",
         .parse = hl_parse_percent, .target = &request.limit},
        {0, "double-cl", NULL, "take lines in pairs, as the adjacent-line prefetcher does",
         .flag = &request.sharing.double_lines},
        HL_RECORDING_OPTIONS(&request.recording),
        HL_TABLE_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    int status =
        hl_parse_options(command, options, HL_COUNT(options), &arguments)
            ? hl_with_scan(&request.recording, request.presentation.path, show_sharing, &request)
            : arguments.exit_status;
    hl_recording_options_free(&request.recording);
    return status;
}

const struct hl_command hl_command_sharing = {
    .name = "sharing",
    .arguments = "[OPTIONS]",
    .summary = "find contended cache lines, and tell false sharing from true",
    .details =
        "--where selects the lines that a matching sample touched, with all their threads.\n\n"
        "Examples:\n"
        "  hwlens record -- ./server && hwlens sharing\n"
        "  hwlens sharing -i perf.data --fail-over 5\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
