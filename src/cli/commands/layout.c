#include "render/layout.h"

#include "analysis/layout/table.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/recording_options.h"

enum { TEXT_TYPES = 3 };

struct request {
    struct hl_recording_options recording;
    struct hl_layout_options layout;
    struct hl_presentation presentation;
};

static int show_layouts(struct hl_scan *scan, void *context)
{
    struct request *request = context;
    struct hl_presentation presentation = request->presentation;
    bool is_text = presentation.format == HL_FORMAT_TEXT;
    /* --top counts types, each with all its rows. */
    request->layout.top = presentation.top == 0 && is_text ? TEXT_TYPES : (size_t)presentation.top;
    presentation.top = 0;
    struct hl_error error;
    const struct hl_layouts *layouts = hl_collect_layouts(scan, &request->layout);
    struct hl_table *table = hl_scan_run(scan, &error) ? hl_layouts_table(layouts, &error) : NULL;
    if (!is_text)
        return hl_present(&presentation, table, &error);
    struct hl_output output;
    int status;
    if (!hl_begin_screen(&presentation, &output, table, &error, &status))
        return status;
    hl_render_layouts(&output, layouts);
    return hl_end_screen(&output, table);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {0};
    const struct hl_option options[] = {
        HL_RECORDING_OPTIONS(&request.recording),
        HL_TABLE_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv, .most_operands = 1};
    int status;
    if (hl_parse_options(command, options, HL_COUNT(options), &arguments)) {
        request.layout.type = arguments.values[0];
        status =
            hl_with_scan(&request.recording, request.presentation.path, show_layouts, &request);
    } else {
        status = arguments.exit_status;
    }
    hl_recording_options_free(&request.recording);
    return status;
}

const struct hl_command hl_command_layout = {
    .name = "layout",
    .arguments = "[OPTIONS] [TYPE]",
    .summary = "draw a struct with the cost of each field, and propose a better order",
    .details = "Without TYPE it takes the costliest types, and --top counts those.\n\n"
               "Examples:\n"
               "  hwlens record -- ./server && hwlens layout\n"
               "  hwlens layout 'struct order' --where function=match\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
