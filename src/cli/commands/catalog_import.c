#include <limits.h>
#include <stdlib.h>

#include "catalog/locate.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/progress_bar.h"
#include "import/libpfm/import.h"
#include "import/vendor/import.h"

static struct hl_table *import(const char *source, const char *destination, struct hl_error *error)
{
    struct hl_progress progress = hl_progress_bar();
    struct hl_libpfm_sources libpfm = {0};
    struct hl_table *table = NULL;
    char absolute[PATH_MAX]; /* so that "." has a name */
    const char *origin = hl_base_name(realpath(source, absolute) ? absolute : source);
    if (hl_libpfm_sources_read(&libpfm, source, error))
        table = libpfm.texts.count > 0 ? hl_libpfm_import(&libpfm, origin, destination, error)
                                       : hl_vendor_import(source, destination, &progress, error);
    hl_libpfm_sources_free(&libpfm);
    return table;
}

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

    struct hl_table *table =
        import(arguments.values[0], destination ? destination : usual.text, &error);
    return hl_present(&presentation, table, &error);
}

const struct hl_command hl_command_catalog_import = {
    .name = "catalog import",
    .arguments = "[OPTIONS] SOURCE",
    .summary = "add event and metric tables from the kernel's or libpfm4's sources",
    .details =
        "SOURCE is a kernel source tarball, or its folder tools/perf/pmu-events; or libpfm4's\n"
        "source tarball or folder. The result replaces the last import of its kind, and every\n"
        "command then finds it.\n"
        "\n"
        "  hwlens catalog import /usr/src/linux-source-6.12.tar.xz\n"
        "  hwlens catalog import libpfm4_4.13.0.orig.tar.gz\n",
    .group = HL_GROUP_SETUP,
    .run = run,
};
