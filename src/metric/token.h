/* Cuts a formula into tokens. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

enum hl_token_kind {
    HL_TOKEN_END,
    HL_TOKEN_NUMBER,
    HL_TOKEN_NAME, /* also keywords and functions */
    HL_TOKEN_LITERAL,
    HL_TOKEN_SIGN, /* any other character */
};

struct hl_token {
    enum hl_token_kind kind;
    struct hl_span text;
};

/* The first token of `text`, after any spaces. */
struct hl_token hl_token_next(const char *text);

/* The length of the decimal number that `text` starts with, or 0. */
size_t hl_token_number_length(const char *text);

/* A name in perf's event syntax: escapes are undone, and '@' becomes '/'. */
char *hl_token_event_name(struct hl_span name, struct hl_arena *arena);
