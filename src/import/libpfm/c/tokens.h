/* The tokens of C, as far as tables need them. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

enum hl_token_kind { HL_TOKEN_NAME, HL_TOKEN_NUMBER, HL_TOKEN_STRING, HL_TOKEN_OTHER };

struct hl_token {
    struct hl_span text; /* a string's is what is between its quotes */
    const char *file;
    uint32_t line;
    uint8_t kind;
    bool starts_line;
    bool follows_space;
};

struct hl_token_list HL_ARRAY_OF(struct hl_token);

/* A run of tokens. Readers take from its start. */
struct hl_tokens {
    const struct hl_token *next;
    const struct hl_token *end;
};

#define HL_TOKEN_LIMIT (1 << 21) /* in a file, and in a unit after its macros are expanded */

/* `text` is terminated. Anything can be split into tokens, so only a limit makes this fail. */
bool hl_tokenize(const char *file, struct hl_span text, struct hl_token_list *list,
                 struct hl_error *error);

bool hl_token_push(struct hl_token_list *list, struct hl_token token, struct hl_error *error);

static inline struct hl_tokens hl_tokens_of(const struct hl_token_list *list)
{
    return (struct hl_tokens){list->items, list->count ? list->items + list->count : list->items};
}

static inline bool hl_tokens_left(struct hl_tokens tokens)
{
    return tokens.next < tokens.end;
}

/* Never true of a string. */
static inline bool hl_token_is(const struct hl_token *token, const char *text)
{
    return token->kind != HL_TOKEN_STRING && token->text.text[0] == text[0] &&
           hl_span_is(token->text, text);
}

/* Steps over the next token if it is this one. */
bool hl_tokens_accept(struct hl_tokens *tokens, const char *text);

/* Takes all before the next comma or unmatched closing bracket, and leaves that. */
struct hl_tokens hl_tokens_take_item(struct hl_tokens *tokens);

/* After an opening bracket: takes all before the one that closes it, and steps over that. */
bool hl_tokens_take_enclosed(struct hl_tokens *tokens, struct hl_tokens *inside);

/* For `return hl_fail_on_token(...)`: "FILE:LINE: message". */
#define hl_fail_on_token(error, kind, token, ...)            \
    (hl_error_set(error, kind, HL_NO_POSITION, __VA_ARGS__), \
     hl_error_prefix(error, "%s:%u", (token)->file, (unsigned)(token)->line), false)
