#include "import/libpfm/c/tokens.h"

#include <string.h>

bool hl_token_push(struct hl_token_list *list, struct hl_token token, struct hl_error *error)
{
    if (list->count == HL_TOKEN_LIMIT)
        return hl_fail_on_token(error, HL_ERROR_LIMIT, &token, "a file can have at most %d tokens",
                                HL_TOKEN_LIMIT);
    return hl_array_push(list, token) || hl_fail_memory(error);
}

static bool is_word_character(char character)
{
    return hl_is_letter(character) || hl_is_digit(character) || character == '_';
}

static size_t splice_length(const char *at)
{
    return at[0] != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

/* Steps over spaces, comments and the joints of continued lines, and notes them in `token`. */
static const char *skip_space(const char *at, const char *end, struct hl_token *token)
{
    for (; at < end; token->follows_space = true) {
        if (at[0] == '/' && at[1] == '*') {
            for (at += 2; at < end && !(at[0] == '*' && at[1] == '/'); at++)
                token->line += *at == '\n';
            at = at < end ? at + 2 : end;
        } else if (at[0] == '/' && at[1] == '/') {
            while (at < end && *at != '\n')
                at++;
        } else if (splice_length(at) > 0) {
            at += splice_length(at);
            token->line++;
        } else if (hl_is_space(*at) || *at == '\0') {
            token->line += *at == '\n';
            token->starts_line |= *at++ == '\n';
        } else {
            break;
        }
    }
    return at;
}

/* A quote that is not closed ends with its line. */
static const char *skip_quoted(const char *at, const char *end, uint32_t *line)
{
    char quote = *at++;
    while (at < end && *at != quote && *at != '\n') {
        size_t splice = splice_length(at);
        *line += splice > 0;
        at += splice > 0 ? splice : *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at;
}

static size_t operator_length(const char *at)
{
    static const char pairs[] = "##<<>><=>===!=&&||";
    for (const char *pair = pairs; *pair; pair += 2)
        if (at[0] == pair[0] && at[1] == pair[1])
            return 2;
    return 1;
}

bool hl_tokenize(const char *file, struct hl_span text, struct hl_token_list *list,
                 struct hl_error *error)
{
    const char *end = hl_span_end(text);
    const char *at = text.text;
    struct hl_token token = {.file = file, .line = 1, .starts_line = true};
    while ((at = skip_space(at, end, &token)) < end) {
        const char *start = at;
        if (*at == '"' || *at == '\'') {
            token.kind = HL_TOKEN_STRING;
            at = skip_quoted(at, end, &token.line);
            token.text = hl_span_between(start + 1, at);
            at += at < end && *at == *start;
        } else if (is_word_character(*at)) {
            token.kind = hl_is_digit(*at) ? HL_TOKEN_NUMBER : HL_TOKEN_NAME;
            while (is_word_character(*at))
                at++;
            token.text = hl_span_between(start, at);
        } else {
            token.kind = HL_TOKEN_OTHER;
            at += operator_length(at);
            token.text = hl_span_between(start, at);
        }
        if (!hl_token_push(list, token, error))
            return false;
        token.starts_line = token.follows_space = false;
    }
    return true;
}

bool hl_tokens_accept(struct hl_tokens *tokens, const char *text)
{
    if (!hl_tokens_left(*tokens) || !hl_token_is(tokens->next, text))
        return false;
    tokens->next++;
    return true;
}

struct hl_tokens hl_tokens_take_item(struct hl_tokens *tokens)
{
    const struct hl_token *start = tokens->next;
    for (size_t depth = 0; hl_tokens_left(*tokens); tokens->next++) {
        if (tokens->next->kind != HL_TOKEN_OTHER)
            continue;
        char mark = tokens->next->text.text[0];
        bool closes = mark == ')' || mark == ']' || mark == '}';
        if (depth == 0 && (closes || mark == ','))
            break;
        depth += mark == '(' || mark == '[' || mark == '{';
        depth -= closes;
    }
    return (struct hl_tokens){start, tokens->next};
}

bool hl_tokens_take_enclosed(struct hl_tokens *tokens, struct hl_tokens *inside)
{
    inside->next = tokens->next;
    do
        hl_tokens_take_item(tokens);
    while (hl_tokens_accept(tokens, ","));
    inside->end = tokens->next;
    if (!hl_tokens_left(*tokens))
        return false;
    tokens->next++;
    return true;
}
