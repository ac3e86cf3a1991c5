#include "analysis/report.h"
#include "analysis/overview.h"
#include "analysis/panels/panels.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/recording_options.h"
#include "render/html/page.h"
#include "render/report.h"

enum { OVERVIEW_TEXT_ROWS = 10, KEYED_TEXT_ROWS = 100 };

struct request {
    struct hl_recording_options recording;
    struct hl_report_options report;
    struct hl_presentation presentation;
    bool as_page;
};

static bool parse_format(const char *value, void *target, struct hl_error *error)
{
    struct request *request = target;
    request->as_page = hl_equal_ignoring_case(value, "html");
    return request->as_page || hl_parse_format(value, &request->presentation.format, error) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not text, json, csv or html", value);
}

static int write_page(struct request *request)
{
    struct hl_error error;
    if (request->report.keys.count > 0)
        hl_say("warning: -s is ignored: the page has every view");
    struct hl_session *session =
        hl_open_recording(&request->recording, request->presentation.path, &error);
    struct hl_table *table =
        session ? hl_panels(session, &request->recording.filter, &error) : NULL;
    hl_session_close(session);
    return hl_present(&(struct hl_presentation){.path = request->presentation.path,
                                                .render_text = hl_render_page},
                      table, &error);
}

static int report(struct request *request)
{
    struct hl_presentation *presentation = &request->presentation;
    bool keyed = request->report.keys.count > 0;
    size_t top = (size_t)presentation->top;
    if (top == 0 && presentation->format == HL_FORMAT_TEXT)
        top = keyed ? KEYED_TEXT_ROWS : OVERVIEW_TEXT_ROWS;
    presentation->top = 0; /* the analysis applies it, and so need not name every row */
    presentation->render_text = keyed ? hl_render_report : hl_render_overview;
    request->report.top = top;
    request->report.filter = &request->recording.filter;

    struct hl_error error;
    struct hl_session *session = hl_open_recording(&request->recording, presentation->path, &error);
    if (!session)
        return hl_say_error(&error);
    struct hl_table *table = keyed ? hl_report(session, &request->report, &error)
                                   : hl_overview(session, &request->recording.filter, top, &error);
    hl_session_close(session);
    return hl_present(presentation, table, &error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {0};
    const struct hl_option options[] = {
        {'s', "sort", "KEYS", "one row for each combination of these keys", .parse = hl_parse_keys,
         .target = &request.report.keys},
        {0, "children", NULL, "with -s, also count samples in their callers",
         .flag = &request.report.inclusive},
        {.name = "no-children"},
        {'n', "show-nr-samples"},
        HL_RECORDING_OPTIONS(&request.recording),
        {0, "format", "FORMAT", "text (the default), json, csv or html", .parse = parse_format,
         .target = &request},
        HL_OUTPUT_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    int status = hl_parse_options(command, options, HL_COUNT(options), &arguments)
                     ? (request.as_page ? write_page : report)(&request)
                     : arguments.exit_status;
    hl_recording_options_free(&request.recording);
    return status;
}

const struct hl_command hl_command_report = {
    .name = "report",
    .arguments = "[OPTIONS]",
    .summary = "show where accesses were served and what they cost, by level, code and data",
    .details = "Without -s, one screen for each event. The keys of -s are:\n"
               "  access  op, mem, level, locality, snoop, tlb, locked, blocked, region,\n"
               "          local_weight\n"
               "  code    sym, dso, srcline, callers\n"
               "  data    data, type, field, symbol_daddr, dso_daddr, dcacheline, phys_daddr,\n"
               "           data_page_size, data_node\n"
               "  task    comm, pid, tid, cpu, node\n"
               "\n"
               "Examples:\n"
               "  hwlens report -i perf.data\n"
               "  hwlens report --format html -o report.html\n"
               "  hwlens report -s mem,sym,dso --type load --format csv",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
