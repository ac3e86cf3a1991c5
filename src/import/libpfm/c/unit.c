#include "import/libpfm/c/unit.h"

#include "import/libpfm/c/expression.h"

const struct hl_c_variable *hl_c_variable(const struct hl_c_unit *unit, struct hl_span name)
{
    uint32_t number = hl_names_find(&unit->variable_names, name.text, name.length);
    return number < unit->variables.count ? &unit->variables.items[number] : NULL;
}

static bool value_of(const void *context, struct hl_span name, bool is_size, uint64_t *value)
{
    const struct hl_c_unit *unit = context;
    if (is_size) {
        const struct hl_c_variable *variable = hl_c_variable(unit, name);
        *value = variable ? variable->item_count : 0;
        return variable != NULL;
    }
    uint32_t number = hl_names_find(&unit->constant_names, name.text, name.length);
    *value = number < unit->constants.count ? unit->constants.items[number] : 0;
    return number < unit->constants.count;
}

bool hl_c_number(const struct hl_c_unit *unit, struct hl_tokens value, uint64_t *number,
                 struct hl_error *error)
{
    return hl_c_evaluate(value, (struct hl_c_names){value_of, unit}, number, error);
}

uint64_t hl_c_constant(struct hl_c_unit *unit, const char *name)
{
    const struct hl_token token = {hl_span_of(name), "", .kind = HL_TOKEN_NAME};
    struct hl_token_list expanded = {0};
    struct hl_error ignored;
    uint64_t value;
    bool known = hl_macros_expand(&unit->preprocessor.macros,
                                  (struct hl_tokens){&token, &token + 1}, &expanded, &ignored) &&
                 expanded.count > 0 && hl_c_number(unit, hl_tokens_of(&expanded), &value, &ignored);
    hl_array_free(&expanded);
    return known ? value : 0;
}

bool hl_c_next_item(struct hl_tokens *inside, struct hl_c_item *item)
{
    while (hl_tokens_left(*inside)) {
        *item = (struct hl_c_item){.value = hl_tokens_take_item(inside)};
        inside->next += hl_tokens_left(*inside);
        struct hl_tokens *value = &item->value;
        if (hl_tokens_accept(value, ".") && hl_tokens_left(*value))
            item->field = value->next++->text;
        if (hl_tokens_accept(value, "["))
            hl_tokens_take_enclosed(value, &item->index);
        hl_tokens_accept(value, "=");
        if (hl_tokens_left(*value))
            return true;
    }
    return false;
}

/* Names and descriptions are one line of text, so every escape for a space becomes one. */
static void add_unescaped(struct hl_buffer *text, struct hl_span literal)
{
    for (size_t i = 0; i < literal.length; i++) {
        char character = literal.text[i];
        if (character == '\\' && i + 1 < literal.length) {
            i += literal.text[i + 1] == '\r' && i + 2 < literal.length;
            character = literal.text[++i];
            if (character == '\n')
                continue;
            character = (char)(strchr("ntrvf", character) ? ' ' : character);
        }
        hl_buffer_add_char(text, (char)((unsigned char)character < ' ' ? ' ' : character));
    }
}

bool hl_c_string(struct hl_tokens value, struct hl_buffer *text, struct hl_error *error)
{
    struct hl_tokens inside;
    text->size = 0;
    if (hl_tokens_accept(&value, "(") && hl_tokens_take_enclosed(&value, &inside))
        value = inside;
    if (hl_tokens_accept(&value, "NULL"))
        return true;
    for (; hl_tokens_left(value); value.next++) {
        if (value.next->kind != HL_TOKEN_STRING)
            return hl_fail_on_token(error, HL_ERROR_INPUT, value.next, "'%.*s' is not a string",
                                    (int)HL_MIN(value.next->text.length, 80),
                                    value.next->text.text);
        add_unescaped(text, value.next->text);
    }
    return !text->failed || hl_fail_memory(error);
}

bool hl_c_braces(struct hl_tokens value, struct hl_tokens *inside, struct hl_error *error)
{
    const struct hl_token *first = value.next;
    return (hl_tokens_accept(&value, "{") && hl_tokens_take_enclosed(&value, inside) &&
            !hl_tokens_left(value)) ||
           hl_fail_on_token(error, HL_ERROR_INPUT, first, "an entry must be one pair of braces");
}

/* Of two with one name, the first stays. */
#define add_named(names, array, name, ...)                            \
    (hl_array_reserve(array, 1) &&                                    \
     hl_names_add(names, (name).text, (name).length) != HL_NO_NAME && \
     ((array)->count == (names)->list.count || hl_array_push(array, __VA_ARGS__)))

/* It ends at a value that cannot be worked out: a table that needs the rest will say so. */
static bool add_enumeration(struct hl_c_unit *unit, struct hl_tokens inside)
{
    struct hl_error ignored;
    struct hl_c_item item;
    for (uint64_t value = 0; hl_c_next_item(&inside, &item); value++) {
        struct hl_span name = item.value.next++->text;
        if (hl_tokens_accept(&item.value, "=") &&
            (!hl_tokens_left(item.value) || !hl_c_number(unit, item.value, &value, &ignored)))
            break;
        if (!add_named(&unit->constant_names, &unit->constants, name, value))
            return false;
    }
    return true;
}

static bool add_variable(struct hl_c_unit *unit, const struct hl_token *name,
                         struct hl_tokens inside)
{
    struct hl_c_variable variable = {name, inside, 0};
    for (struct hl_c_item item; hl_c_next_item(&inside, &item);)
        variable.item_count++;
    return add_named(&unit->variable_names, &unit->variables, name->text, variable);
}

/* Only what comes before each outermost brace matters: `enum`, `enum NAME`, or `NAME [...] =`. */
static bool find_declarations(struct hl_c_unit *unit, struct hl_error *error)
{
    struct hl_tokens rest = hl_tokens_of(&unit->preprocessor.output);
    const struct hl_token *name = NULL;
    bool is_enumeration = false;
    while (hl_tokens_left(rest)) {
        const struct hl_token *token = rest.next++;
        struct hl_tokens inside;
        if (token->kind == HL_TOKEN_NAME) {
            is_enumeration = hl_token_is(token, "enum") || (name && hl_token_is(name, "enum"));
            name = token;
        } else if (hl_token_is(token, "[") || hl_token_is(token, "(") || hl_token_is(token, "{")) {
            if (!hl_tokens_take_enclosed(&rest, &inside))
                return hl_fail_on_token(error, HL_ERROR_INPUT, token, "this %c is never closed",
                                        token->text.text[0]);
            if (!name || !hl_token_is(token, "{"))
                continue;
            if (!(hl_token_is(token - 1, "=") ? add_variable(unit, name, inside)
                                              : !is_enumeration || add_enumeration(unit, inside)))
                return hl_fail_memory(error);
            name = NULL;
        }
    }
    return true;
}

bool hl_c_unit_read(struct hl_c_unit *unit, const struct hl_libpfm_sources *sources, size_t file,
                    const char *prelude, size_t *work, struct hl_error *error)
{
    *unit = (struct hl_c_unit){.preprocessor = {.sources = sources}};
    unit->preprocessor.macros.work = work;
    return hl_preprocess(&unit->preprocessor, "", hl_span_of(prelude), error) &&
           hl_preprocess(&unit->preprocessor, hl_names_text(&sources->paths, (uint32_t)file),
                         sources->texts.items[file], error) &&
           find_declarations(unit, error);
}

void hl_c_unit_free(struct hl_c_unit *unit)
{
    hl_preprocessor_free(&unit->preprocessor);
    hl_names_free(&unit->constant_names);
    hl_array_free(&unit->constants);
    hl_names_free(&unit->variable_names);
    hl_array_free(&unit->variables);
}
