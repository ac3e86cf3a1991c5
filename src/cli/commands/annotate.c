#include "analysis/annotate/table.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/recording_options.h"
#include "cli/source_options.h"
#include "render/annotation.h"

enum { TEXT_INSTRUCTIONS = 10 };

struct request {
    struct hl_recording_options recording;
    struct hl_annotation_options annotation;
    struct hl_presentation presentation;
    bool is_full;
};

static int present(struct request *request, const struct hl_annotation *annotation)
{
    struct hl_presentation *presentation = &request->presentation;
    size_t top = (size_t)presentation->top;
    presentation->top = 0; /* it means the costliest rows, not the first */
    struct hl_error error;
    struct hl_table *table = hl_annotation_table(annotation, top, &error);
    if (presentation->format != HL_FORMAT_TEXT)
        return hl_present(presentation, table, &error);
    struct hl_output output;
    int status;
    if (!hl_begin_screen(presentation, &output, table, &error, &status))
        return status;
    hl_render_annotation(&output, annotation, request->is_full ? 0 : top ? top : TEXT_INSTRUCTIONS);
    return hl_end_screen(&output, table);
}

static int show_annotation(struct hl_scan *scan, void *context)
{
    struct request *request = context;
    struct hl_error error;
    const struct hl_sampled_functions *functions = hl_collect_sampled_functions(scan, 1);
    struct hl_annotation *annotation =
        hl_scan_run(scan, &error) ? hl_annotate(functions, &request->annotation, &error) : NULL;
    int status = annotation ? present(request, annotation) : hl_say_error(&error);
    hl_annotation_free(annotation);
    return status;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {0};
    struct hl_annotation_options *annotation = &request.annotation;
    const struct hl_option options[] = {
        HL_SOURCE_OPTIONS(annotation),
        {0, "full", NULL, "in text, show every instruction", .flag = &request.is_full},
        {'s', "symbol", "FUNCTION", .text = &annotation->name},
        HL_RECORDING_OPTIONS(&request.recording),
        HL_TABLE_OPTIONS(&request.presentation),
    };
    struct hl_arguments arguments = {argc, argv, .most_operands = 1};
    bool parsed = hl_parse_options(command, options, HL_COUNT(options), &arguments);
    if (parsed && arguments.count > 0)
        annotation->name = arguments.values[0];
    int status = parsed ? hl_with_scan(&request.recording, request.presentation.path,
                                       show_annotation, &request)
                        : arguments.exit_status;
    hl_array_free(&annotation->source_folders);
    hl_recording_options_free(&request.recording);
    return status;
}

const struct hl_command hl_command_annotate = {
    .name = "annotate",
    .arguments = "[OPTIONS] [FUNCTION]",
    .summary = "show a function's source and instructions, with the cost and field of each access",
    .details =
        "Without FUNCTION, the costliest. A name also matches the function's clones and the\n"
        "places where it was inlined. --top keeps the costliest instructions.\n\n"
        "Examples:\n"
        "  hwlens annotate\n"
        "  hwlens annotate lookup --source-path ~/src/server\n"
        "  hwlens annotate --where 'field=struct order.price'\n",
    .group = HL_GROUP_PROFILE,
    .run = run,
};
