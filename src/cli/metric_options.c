#include "cli/metric_options.h"

#include <string.h>

#include "import/metric_file.h"
#include "metric/selection.h"

bool hl_metric_options_load(struct hl_metric_options *options, struct hl_warnings *warnings,
                            struct hl_error *error)
{
    for (size_t at = 0; at < options->files.count; at++) {
        if (!hl_metric_file_read(options->files.items[at], &options->library, warnings, error))
            return false;
    }
    for (size_t at = 0; at < options->selections.count; at++) {
        if (!hl_metric_selection_parse(&options->library, options->selections.items[at],
                                       &options->names, error))
            return false;
    }
    if (options->selections.count > 0 && options->names.count == 0)
        return hl_fail(error, HL_ERROR_USAGE, "-M needs the name of a metric or a group");
    return true;
}

bool hl_metric_options_set_literals(const struct hl_metric_options *options,
                                    struct hl_metric_context *context, struct hl_error *error)
{
    for (size_t at = 0; at < options->literals.count; at++) {
        if (!hl_metric_context_assign(context, options->literals.items[at], error))
            return false;
    }
    return true;
}

bool hl_metric_options_select(struct hl_metric_options *options, struct hl_metric_set *set,
                              struct hl_warnings *warnings, struct hl_error *error)
{
    if (!hl_metric_options_set_literals(options, &set->context, error))
        return false;
    for (size_t at = 0; at < options->names.count; at++) {
        if (!hl_metric_set_add(set, &options->library, options->names.items[at], warnings, error))
            return false;
    }
    return true;
}

void hl_metric_options_free(struct hl_metric_options *options)
{
    hl_array_free(&options->selections);
    hl_array_free(&options->files);
    hl_array_free(&options->literals);
    hl_array_free(&options->names);
    hl_metric_library_free(&options->library);
}
