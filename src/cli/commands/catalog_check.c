#include "browse/check.h"
#include "catalog/locate.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "cli/progress_bar.h"

/* Unlike other commands, this one does not carry on without imported tables that are damaged. */
static struct hl_table *check(const char *path, const char *model_name, struct hl_error *error)
{
    struct hl_catalog_path usual;
    if (!path && hl_catalog_locate(&usual))
        path = usual.text;
    struct hl_catalog *catalog = hl_catalog_open_file(path, error);
    struct hl_model model;
    struct hl_progress progress = hl_progress_bar();
    struct hl_table *table = NULL;
    if (catalog && (!model_name || hl_model_find(catalog, model_name, &model, error)))
        table = hl_catalog_check(catalog, model_name ? &model : NULL, &progress, error);
    hl_catalog_close(catalog);
    return table;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_presentation presentation = {0};
    const char *path = NULL;
    const char *model = NULL;
    const struct hl_option options[] = {
        {0, "model", "MODEL", "check only this CPU", .text = &model},
        {0, "catalog", "FILE", "check these compiled tables, not the usual ones", .text = &path},
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_table *table = check(path, model, &error);
    bool has_errors = table && hl_table_fact(table, "errors").number > 0;
    int status = hl_present(&presentation, table, &error);
    return has_errors ? HL_EXIT_FAILED : status;
}

const struct hl_command hl_command_catalog_check = {
    .name = "catalog check",
    .arguments = "[OPTIONS]",
    .summary = "encode every event and compile every metric, and list what is wrong",
    .details = "An error is an entry that is wrong on any machine; the exit status is then 1. A\n"
               "warning is one that is repeated, or needs an event that the tables lack.\n",
    .group = HL_GROUP_SETUP,
    .run = run,
};
