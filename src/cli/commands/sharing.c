#include <math.h>

#include "analysis/sharing/sharing.h"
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

static int find_sharing(struct request *request)
{
    struct hl_presentation *presentation = &request->presentation;
    request->sharing.top = presentation->top == 0 && presentation->format == HL_FORMAT_TEXT
                               ? TEXT_LINES
                               : (size_t)presentation->top;
    request->sharing.filter = &request->recording.filter;
    presentation->render_text = hl_render_sharing;

    struct hl_error error;
    struct hl_session *session = hl_open_recording(&request->recording, presentation->path, &error);
    if (!session)
        return hl_say_error(&error);
    struct hl_table *table = hl_sharing(session, &request->sharing, &error);
    hl_session_close(session);
    struct hl_value percent = table ? hl_table_fact(table, "contended_percent") : HL_NULL;
    return hl_apply_gate(hl_present(presentation, table, &error), request->limit, percent,
                         "contended lines take");
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {.limit = NAN};
    const struct hl_option options[] = {
        {0, "fail-over", "PERCENT", "exit with 1 if contended lines take more than this",
         .parse = hl_parse_percent, .target = &request.limit},
        {0, "double-cl", NULL, "take lines in pairs, as the adjacent-line prefetcher does",
         .flag = &request.sharing.double_lines},
        HL_RECORDING_OPTIONS(&request.recording),
        HL_TABLE_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    int status = hl_parse_options(command, options, HL_COUNT(options), &arguments)
                     ? find_sharing(&request)
                     : arguments.exit_status;
    hl_recording_options_free(&request.recording);
    return status;
}

const struct hl_command hl_command_sharing = {
    .name = "sharing",
    .arguments = "[OPTIONS]",
    .summary = "find contended cache lines, and tell false sharing from true",
    .details = "Examples:\n"
               "  hwlens record -- ./server && hwlens sharing\n"
               "  hwlens sharing -i perf.data --fail-over 5\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
