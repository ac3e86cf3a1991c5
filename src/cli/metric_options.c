#include "cli/metric_options.h"

#include <string.h>

#include "import/metric_file.h"
#include "metric/token.h"

/* Up to the first comma that is not inside a function's arguments or an event's terms. */
static size_t item_length(const char *text)
{
    size_t depth = 0;
    struct hl_token token = hl_token_next(text);
    while (token.kind != HL_TOKEN_END && (depth > 0 || !hl_span_is(token.text, ","))) {
        if (hl_span_is(token.text, "("))
            depth++;
        else if (hl_span_is(token.text, ")") && depth > 0)
            depth--;
        token = hl_token_next(token.text.text + token.text.length);
    }
    return (size_t)(token.text.text - text);
}

static bool load_item(struct hl_metric_options *options, struct hl_span item,
                      struct hl_error *error)
{
    struct hl_metric_library *library = &options->library;
    const char *name = hl_arena_substring(&library->arena, item.text, item.length);
    if (name && hl_metric_is_assignment(name)) {
        uint32_t entry = (uint32_t)library->entries.count;
        if (!hl_metric_add_assignment(library, name, error) ||
            !hl_metric_library_parse(library, entry, error))
            return false;
        name = library->entries.items[entry].definition.name;
    }
    return (name && hl_array_push(&options->names, name)) || hl_fail_memory(error);
}

bool hl_metric_options_load(struct hl_metric_options *options, struct hl_warnings *warnings,
                            struct hl_error *error)
{
    for (size_t at = 0; at < options->files.count; at++) {
        if (!hl_metric_file_read(options->files.items[at], &options->library, warnings, error))
            return false;
    }
    for (size_t at = 0; at < options->selections.count; at++) {
        for (const char *rest = options->selections.items[at]; *rest; rest += *rest == ',') {
            size_t length = item_length(rest);
            struct hl_span item = hl_span_trim((struct hl_span){rest, length});
            if (item.length > 0 && !load_item(options, item, error))
                return false;
            rest += length;
        }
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
