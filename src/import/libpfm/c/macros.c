#include "import/libpfm/c/macros.h"

#include <string.h>

#include "base/buffer.h"

enum { DEPTH_LIMIT = 32, ARGUMENT_LIMIT = 16, MADE_TOKEN_LIMIT = 1024 };

struct call {
    const struct hl_macro *macro;
    struct hl_tokens arguments[ARGUMENT_LIMIT];
};

bool hl_c_spend(size_t *work, size_t tokens, struct hl_error *error)
{
    *work += tokens;
    return *work <= HL_C_WORK_LIMIT ||
           hl_fail(error, HL_ERROR_LIMIT, "the sources expand to more than %d tokens",
                   HL_C_WORK_LIMIT);
}

struct hl_macro *hl_macros_find(const struct hl_macros *macros, struct hl_span name)
{
    uint32_t number = hl_names_find(&macros->names, name.text, name.length);
    return number < macros->list.count && macros->list.items[number].is_defined
               ? &macros->list.items[number]
               : NULL;
}

static bool are_plain_parameters(struct hl_tokens list)
{
    for (ptrdiff_t i = 0; i < list.end - list.next; i++)
        if (i % 2 == 0 ? list.next[i].kind != HL_TOKEN_NAME : !hl_token_is(&list.next[i], ","))
            return false;
    return list.end - list.next < 2 * ARGUMENT_LIMIT;
}

bool hl_macros_define(struct hl_macros *macros, struct hl_tokens line, struct hl_error *error)
{
    if (!hl_tokens_left(line))
        return true;
    struct hl_span name = line.next++->text;
    struct hl_macro macro = {.is_defined = true};
    macro.takes_arguments =
        hl_tokens_left(line) && !line.next->follows_space && hl_tokens_accept(&line, "(");
    if (macro.takes_arguments)
        macro.is_defined = hl_tokens_take_enclosed(&line, &macro.parameters) &&
                           are_plain_parameters(macro.parameters);
    macro.body = line;

    uint32_t number = hl_array_reserve(&macros->list, 1)
                          ? hl_names_add(&macros->names, name.text, name.length)
                          : HL_NO_NAME;
    if (number == HL_NO_NAME)
        return hl_fail_memory(error);
    macros->list.items[number] = macro;
    macros->list.count = macros->names.list.count;
    return true;
}

/* NULL unless the token is one of the macro's parameters. */
static const struct hl_tokens *argument_for(const struct call *call, const struct hl_token *token)
{
    struct hl_tokens names = call->macro->parameters;
    for (ptrdiff_t i = 0; token->kind == HL_TOKEN_NAME && i < names.end - names.next; i += 2)
        if (names.next[i].text.length == token->text.length &&
            memcmp(names.next[i].text.text, token->text.text, token->text.length) == 0)
            return &call->arguments[i / 2];
    return NULL;
}

/* Gives `made` the texts of `parts`, with spaces if it is a string. */
static bool join(struct hl_macros *macros, struct hl_tokens parts, struct hl_token *made,
                 struct hl_error *error)
{
    char text[MADE_TOKEN_LIMIT];
    size_t length = 0;
    for (const struct hl_token *part = parts.next; part < parts.end; part++) {
        if (part->text.length + 1 > sizeof(text) - length)
            return hl_fail_on_token(error, HL_ERROR_LIMIT, part,
                                    "a macro can make a token of at most %zu bytes", sizeof(text));
        if (made->kind == HL_TOKEN_STRING && part > parts.next && part->follows_space)
            text[length++] = ' ';
        memcpy(text + length, part->text.text, part->text.length);
        length += part->text.length;
    }
    made->text = (struct hl_span){hl_arena_substring(&macros->arena, text, length), length};
    return made->text.text ? hl_c_spend(macros->work, length, error) : hl_fail_memory(error);
}

static bool append(struct hl_macros *macros, struct hl_tokens tokens, bool pastes,
                   struct hl_token_list *output, struct hl_error *error)
{
    if (!hl_c_spend(macros->work, (size_t)(tokens.end - tokens.next), error))
        return false;
    if (pastes && output->count > 0 && hl_tokens_left(tokens)) {
        struct hl_token *last = &output->items[output->count - 1];
        const struct hl_token pair[] = {*last, *tokens.next++};
        if (!join(macros, (struct hl_tokens){pair, pair + 2}, last, error))
            return false;
    }
    for (; hl_tokens_left(tokens); tokens.next++)
        if (!hl_token_push(output, *tokens.next, error))
            return false;
    return true;
}

/* The macro's body with its arguments, which are expanded unless # or ## acts on them. */
static bool substitute(struct hl_macros *macros, const struct call *call,
                       struct hl_token_list *output, struct hl_error *error)
{
    bool done = true;
    for (struct hl_tokens body = call->macro->body; done && hl_tokens_left(body);) {
        bool pastes = hl_tokens_accept(&body, "##");
        bool quotes = hl_tokens_accept(&body, "#");
        if (!hl_tokens_left(body))
            break;
        struct hl_token token = *body.next++;
        const struct hl_tokens *argument = argument_for(call, &token);
        if (argument && quotes) {
            token.kind = HL_TOKEN_STRING;
            done = join(macros, *argument, &token, error) && hl_token_push(output, token, error);
        } else if (!argument) {
            done = append(macros, (struct hl_tokens){&token, &token + 1}, pastes, output, error);
        } else if (pastes || (hl_tokens_left(body) && hl_token_is(body.next, "##"))) {
            done = append(macros, *argument, pastes, output, error);
        } else {
            done = hl_macros_expand(macros, *argument, output, error);
        }
    }
    return done;
}

static bool take_arguments(struct hl_tokens *input, struct call *call, struct hl_error *error)
{
    const struct hl_token *open = input->next - 1;
    size_t count = 0;
    do
        call->arguments[count++] = hl_tokens_take_item(input);
    while (count < ARGUMENT_LIMIT && hl_tokens_accept(input, ","));
    return hl_tokens_accept(input, ")") ||
           hl_fail_on_token(error, HL_ERROR_INPUT, open, "the arguments of a macro do not end");
}

static bool expand_call(struct hl_macros *macros, struct hl_macro *macro, struct hl_tokens *input,
                        struct hl_token_list *output, struct hl_error *error)
{
    const struct hl_token *start = input->next;
    if (macros->depth == DEPTH_LIMIT)
        return hl_fail_on_token(error, HL_ERROR_LIMIT, start - 1,
                                "macros can be nested at most %d deep", DEPTH_LIMIT);
    struct call call = {.macro = macro};
    struct hl_token_list replaced = {0};
    macros->depth++;
    bool done =
        (!macro->takes_arguments || take_arguments(input, &call, error)) &&
        hl_c_spend(macros->work,
                   (size_t)(input->next - start) + (size_t)(macro->body.end - macro->body.next),
                   error) &&
        substitute(macros, &call, &replaced, error);
    macro->is_expanding = true;
    done = done && hl_macros_expand(macros, hl_tokens_of(&replaced), output, error);
    macro->is_expanding = false;
    macros->depth--;
    hl_array_free(&replaced);
    return done;
}

bool hl_macros_expand(struct hl_macros *macros, struct hl_tokens input,
                      struct hl_token_list *output, struct hl_error *error)
{
    bool done = hl_c_spend(macros->work, (size_t)(input.end - input.next), error);
    while (done && hl_tokens_left(input)) {
        const struct hl_token *token = input.next++;
        struct hl_macro *macro =
            token->kind == HL_TOKEN_NAME ? hl_macros_find(macros, token->text) : NULL;
        if (macro && !macro->is_expanding &&
            (!macro->takes_arguments || hl_tokens_accept(&input, "(")))
            done = expand_call(macros, macro, &input, output, error);
        else
            done = hl_token_push(output, *token, error);
    }
    return done;
}

void hl_macros_free(struct hl_macros *macros)
{
    hl_names_free(&macros->names);
    hl_array_free(&macros->list);
    hl_arena_free(&macros->arena);
}
