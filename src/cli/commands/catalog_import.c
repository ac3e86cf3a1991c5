#include "catalog/locate.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "import/vendor/import.h"

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_presentation presentation = {0};
    const char *destination = NULL;
    const struct hl_option options[] = {
        {0, "catalog", "FILE", "write the compiled tables to FILE", .text = &destination},
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = 1};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_catalog_path usual;
    if (!destination && !hl_catalog_destination(&usual, &error))
        return hl_say_error(&error);

    struct hl_progress progress = hl_progress_bar();
    struct hl_table *table = hl_vendor_import(
        arguments.values[0], destination ? destination : usual.text, &progress, &error);
    return hl_present(&presentation, table, &error);
}

const struct hl_command hl_command_catalog_import = {
    .name = "catalog import",
    .arguments = "[OPTIONS] SOURCE",
    .summary = "add the vendors' event and metric tables from the kernel's sources",
    .details =
        "SOURCE is a kernel source tarball, or its folder tools/perf/pmu-events. The result\n"
        "replaces the last import, and every command then finds it.\n"
        "\n"
        "  hwlens catalog import /usr/src/linux-source-6.12.tar.xz\n",
    .group = HL_GROUP_SETUP,
    .run = run,
};
