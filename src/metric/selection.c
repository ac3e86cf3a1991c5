#include "metric/selection.h"

#include <string.h>

#include "metric/token.h"

static bool is_name_character(char character)
{
    return hl_is_letter(character) || hl_is_digit(character) ||
           (character && strchr("_.-%", character));
}

static struct hl_span assigned_name(const char *text)
{
    struct hl_span name = {text + strspn(text, " \t"), 0};
    while (is_name_character(name.text[name.length]))
        name.length++;
    const char *rest = name.text + name.length;
    if (rest[strspn(rest, " \t")] != '=')
        name.length = 0;
    return name;
}

bool hl_metric_is_assignment(const char *text)
{
    return assigned_name(text).length > 0;
}

bool hl_metric_add_assignment(struct hl_metric_library *library, const char *text,
                              struct hl_error *error)
{
    struct hl_span name = assigned_name(text);
    struct hl_span formula = hl_span_trim(hl_span_of(strchr(text, '=') + 1));
    if (formula.length == 0)
        return hl_fail(error, HL_ERROR_INPUT, "%.*s has no formula", HL_SPAN_ARGUMENTS(name));
    struct hl_metric_definition definition = {
        .name = hl_arena_substring(&library->arena, name.text, name.length),
        .expression = hl_arena_substring(&library->arena, formula.text, formula.length),
        .from_user = true,
    };
    if (!definition.name || !definition.expression)
        return hl_fail_memory(error);
    return hl_metric_library_add(library, &definition, error);
}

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

static bool load_item(struct hl_metric_library *library, struct hl_span item,
                      struct hl_string_list *names, struct hl_error *error)
{
    const char *name = hl_arena_substring(&library->arena, item.text, item.length);
    if (name && hl_metric_is_assignment(name)) {
        uint32_t entry = (uint32_t)library->entries.count;
        if (!hl_metric_add_assignment(library, name, error) ||
            !hl_metric_library_parse(library, entry, error))
            return false;
        name = library->entries.items[entry].definition.name;
    }
    return (name && hl_array_push(names, name)) || hl_fail_memory(error);
}

bool hl_metric_selection_parse(struct hl_metric_library *library, const char *text,
                               struct hl_string_list *names, struct hl_error *error)
{
    for (const char *rest = text; *rest; rest += *rest == ',') {
        size_t length = item_length(rest);
        struct hl_span item = hl_span_trim((struct hl_span){rest, length});
        if (item.length > 0 && !load_item(library, item, names, error))
            return false;
        rest += length;
    }
    return true;
}
