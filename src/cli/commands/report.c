#include "render/report.h"
#include "analysis/keys/keys.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/recording_options.h"
#include "cli/source_options.h"
#include "render/html/page.h"

enum { OVERVIEW_TEXT_ROWS = 10, KEYED_TEXT_ROWS = 100 };

struct request {
    struct hl_recording_options recording;
    struct hl_report_options report;
    struct hl_string_list fields;
    struct hl_presentation presentation;
    struct hl_page_options page;
};

static int show_page(struct hl_scan *scan, void *context)
{
    const struct request *request = context;
    if (request->report.keys.count + request->fields.count > 0)
        hl_say("warning: %s is ignored: the page has every view",
               request->fields.count ? "-F" : "-s");
    struct hl_error error;
    const struct hl_page *page = hl_collect_page(scan, &request->page);
    struct hl_table *table = hl_scan_run(scan, &error) ? hl_page_table(page, &error) : NULL;
    struct hl_output output;
    int status;
    if (!hl_begin_screen(&request->presentation, &output, table, &error, &status))
        return status;
    hl_render_page(&output, page, table);
    return hl_end_screen(&output, table);
}

static int show_report(struct hl_scan *scan, void *context)
{
    struct request *request = context;
    struct hl_presentation *presentation = &request->presentation;
    bool is_keyed = request->report.keys.count + request->fields.count > 0,
         is_text = presentation->format == HL_FORMAT_TEXT;
    request->report.top = (size_t)presentation->top;
    if (presentation->top == 0 && is_text)
        request->report.top = is_keyed ? KEYED_TEXT_ROWS : OVERVIEW_TEXT_ROWS;
    request->report.unscaled = is_text;
    presentation->top = 0; /* the analysis applies it, and so need not name every row */

    const struct hl_report *report = is_keyed ? hl_collect_report(scan, &request->report) : NULL;
    const struct hl_overview *overview =
        is_keyed ? NULL : hl_collect_overview(scan, request->report.top);
    struct hl_error error;
    if (!hl_scan_run(scan, &error))
        return hl_say_error(&error);
    struct hl_table *table =
        is_keyed ? hl_report_table(report, &error) : hl_overview_table(overview, &error);
    if (!is_text)
        return hl_present(presentation, table, &error);

    struct hl_output output;
    int status;
    if (!hl_begin_screen(presentation, &output, table, &error, &status))
        return status;
    if (is_keyed)
        hl_render_report(&output, report, table);
    else
        hl_render_overview(&output, overview);
    return hl_end_screen(&output, table);
}

/* After -s, whose keys come first. */
static int show(struct request *request)
{
    struct hl_error error;
    for (size_t at = 0; at < request->fields.count; at++) {
        if (!hl_report_fields_parse(&request->report, request->fields.items[at], &error))
            return hl_say_error(&error);
    }
    return hl_with_scan(&request->recording, request->presentation.path,
                        request->presentation.as_page ? show_page : show_report, request);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {0};
    const struct hl_option options[] = {
        {'s', "sort", "KEYS", "one row for each combination of these keys", .parse = hl_parse_keys,
         .target = &request.report.keys},
        {'F', "fields", "FIELDS", "columns: op, cache, memory, snoop, dtlb, level, weight1..3",
         .list = &request.fields},
        {0, "children", NULL, "with -s, also count samples in their callers",
         .flag = &request.report.inclusive},
        {.name = "no-children"},
        HL_INLINE_OPTIONS(&request.recording),
        {'n', "show-nr-samples"},
        HL_RECORDING_OPTIONS(&request.recording),
        HL_PAGE_FORMAT_OPTION(&request.presentation),
        HL_SOURCE_OPTIONS(&request.page),
        HL_OUTPUT_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    int status = hl_parse_options(command, options, HL_COUNT(options), &arguments)
                     ? show(&request)
                     : arguments.exit_status;
    hl_array_free(&request.fields);
    hl_array_free(&request.page.source_folders);
    hl_recording_options_free(&request.recording);
    return status;
}

static void list_keys(struct hl_buffer *out)
{
    hl_buffer_add_text(
        out, "\nWithout -s, one screen for each event. The keys of -s and --where are:\n");
    for (size_t at = 0; hl_key_at(at); at++)
        hl_buffer_format(out, "  %-16s%s\n", hl_key_at(at)->name, hl_key_at(at)->help);
    hl_buffer_add_text(out, "In --where, NAME@0xADDRESS is one of several symbols of that name.\n");
}

const struct hl_command hl_command_report = {
    .name = "report",
    .arguments = "[OPTIONS]",
    .summary = "show where accesses were served and what they cost, by level, code and data",
    .details = "Examples:\n"
               "  hwlens report -i perf.data\n"
               "  hwlens report --format html -o report.html\n"
               "  hwlens report -s field,srcline --where 'data~struct order'\n"
               "  hwlens report -s mem,sym,dso --type load --format csv",
    .group = HL_GROUP_PROFILE,
    .run = run,
    .add_details = list_keys,
};
