#include <string.h>

#include "browse/events.h"
#include "browse/metric_groups.h"
#include "browse/metrics.h"
#include "browse/models.h"
#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "render/listing.h"

struct choices {
    bool metrics;
    bool groups;
    bool models;
    bool detailed;
};

static struct hl_table *list(const struct hl_query *query, struct choices choices,
                             struct hl_presentation *presentation, struct hl_error *error)
{
    if (choices.models)
        return hl_list_models(query, error);
    if (choices.groups)
        return hl_list_metric_groups(query, error);
    if (choices.metrics) {
        presentation->render_text = choices.detailed ? hl_text_metric_details : hl_text_metric_list;
        return hl_list_metrics(query, error);
    }
    presentation->render_text = choices.detailed ? hl_text_event_details : hl_text_event_list;
    return hl_list_events(query, error);
}

/* As in an event string, spr:: chooses its model. */
static const char *model_of_prefix(const char *pattern, char *prefix, size_t size)
{
    const char *end = pattern ? strstr(pattern, "::") : NULL;
    size_t length = end ? (size_t)(end - pattern) : 0;
    if (length == 0 || length >= size)
        return NULL;
    memcpy(prefix, pattern, length);
    prefix[length] = '\0';
    return hl_equal_ignoring_case(prefix, "perf") || strpbrk(prefix, "*?[") ? NULL : prefix;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_cpu_choice cpu_options = {0};
    struct hl_presentation presentation = {0};
    struct choices choices = {0};
    const struct hl_option options[] = {
        {0, "metrics", NULL, "list metrics, with their formulas", .flag = &choices.metrics},
        {0, "models", NULL, "list the CPUs that --model takes", .flag = &choices.models},
        {'v', "long-desc", NULL, "add long descriptions and encodings", .flag = &choices.detailed},
        HL_CPU_OPTIONS(&cpu_options),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .most_operands = 1};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    if (choices.metrics && choices.models)
        return hl_say_usage(command, "give --metrics or --models, not both");

    const char *pattern = arguments.count > 0 ? arguments.values[0] : NULL;
    choices.groups =
        pattern && (!strcmp(pattern, "metricgroup") || !strcmp(pattern, "metricgroups"));
    pattern = choices.groups ? NULL : pattern;
    char prefix[64];
    if (!cpu_options.model)
        cpu_options.model = model_of_prefix(pattern, prefix, sizeof(prefix));

    struct hl_error error;
    struct hl_cpu cpu;
    if (!hl_cpu_open(&cpu_options, &cpu, &error))
        return hl_say_error(&error);
    struct hl_query query = {cpu.encoder, cpu.machine, pattern,
                             presentation.format == HL_FORMAT_TEXT && !choices.detailed};
    struct hl_table *table = list(&query, choices, &presentation, &error);
    int status = hl_present(&presentation, hl_cpu_check(&cpu, table, &error), &error);
    hl_cpu_close(&cpu);
    return status;
}

const struct hl_command hl_command_list = {
    .name = "list",
    .arguments = "[OPTIONS] [PATTERN]",
    .summary = "search events, metrics and CPU models",
    .details = "PATTERN is looked for in names and descriptions, in any case; with * or ? it must\n"
               "match a whole name. Tracepoints are listed for SYSTEM:NAME or `tracepoint`,\n"
               "and the groups that -M takes for `metricgroup`.\n"
               "\n"
               "  hwlens list --model spr 'remote'\n"
               "  hwlens list --model power10 --metrics datasource\n"
               "  hwlens list 'sched:*'\n",
    .group = HL_GROUP_EVENTS,
    .run = run,
};
