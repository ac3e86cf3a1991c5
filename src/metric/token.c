#include "metric/token.h"

#include <string.h>

/*
 * perf wants task\-clock, and reads task-clock as a subtraction. Nobody means that, so the
 * generic events may go without escapes: a first word from here, joined to words from there.
 */
static const char *const generic_starts[] = {
    "alignment", "branch",    "bus",  "cache",   "cgroup", "context", "cpu",
    "dTLB",      "emulation", "iTLB", "L1",      "LLC",    "major",   "minor",
    "node",      "page",      "ref",  "stalled", "task",   "topdown",
};
static const char *const generic_words[] = {
    "backend",      "bad",    "be",       "bound",      "br",         "clock",      "cycles",
    "dcache",       "faults", "fe",       "fetch",      "frontend",   "heavy",      "icache",
    "instructions", "lat",    "load",     "loads",      "mem",        "migrations", "mispredict",
    "misses",       "ops",    "prefetch", "prefetches", "references", "retiring",   "spec",
    "store",        "stores", "switches",
};

static bool is_word_character(char character)
{
    return hl_is_letter(character) || hl_is_digit(character) || character == '_' ||
           character == '.';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return length;
}

static bool starts_with_one_of(const char *text, const char *const *words, size_t count)
{
    struct hl_span word = {text, word_length(text)};
    for (size_t at = 0; at < count; at++) {
        if (hl_span_is_ignoring_case(word, words[at]))
            return true;
    }
    return false;
}

static size_t generic_event_length(const char *text)
{
    size_t length = word_length(text);
    if (text[length] != '-' || !starts_with_one_of(text, generic_starts, HL_COUNT(generic_starts)))
        return 0;
    while (text[length] == '-' &&
           starts_with_one_of(text + length + 1, generic_words, HL_COUNT(generic_words)))
        length += 1 + word_length(text + length + 1);
    return length;
}

/* Between a pair of '@', the signs of event syntax need no escapes. 0 when there is no pair. */
static size_t terms_length(const char *text)
{
    size_t length = 1;
    while (is_word_character(text[length]) || (text[length] && strchr("-,=:?\\", text[length])))
        length++;
    return text[length] == '@' ? length + 1 : 0;
}

static size_t name_length(const char *text)
{
    size_t length = generic_event_length(text);
    for (;;) {
        char next = text[length];
        if (next == '\\' && text[length + 1])
            length += 2;
        else if (next == '@')
            length += HL_MAX(terms_length(text + length), 1);
        else if (is_word_character(next) || next == ':' || next == '?')
            length++;
        else
            return length;
    }
}

static size_t digits_length(const char *text)
{
    return strspn(text, "0123456789");
}

size_t hl_token_number_length(const char *text)
{
    size_t length = digits_length(text);
    size_t digits = length;
    if (text[length] == '.') {
        digits += digits_length(text + length + 1);
        length = digits + 1;
    }
    if (digits == 0)
        return 0;
    if (hl_lower(text[length]) == 'e') {
        size_t exponent = length + 1 + (text[length + 1] == '-' || text[length + 1] == '+');
        if (hl_is_digit(text[exponent]))
            length = exponent + digits_length(text + exponent);
    }
    return length;
}

struct hl_token hl_token_next(const char *text)
{
    while (hl_is_space(*text))
        text++;
    if (!*text)
        return (struct hl_token){HL_TOKEN_END, {text, 0}};
    if (*text == '#')
        return (struct hl_token){HL_TOKEN_LITERAL, {text, 1 + word_length(text + 1)}};

    /* The longer reading wins: 1e3 is a number, 0x410fd493 a name. */
    size_t number = hl_token_number_length(text);
    size_t name = name_length(text);
    if (number > 0 && number >= name)
        return (struct hl_token){HL_TOKEN_NUMBER, {text, number}};
    if (name > 0)
        return (struct hl_token){HL_TOKEN_NAME, {text, name}};
    uint32_t code_point;
    size_t size = hl_utf8_decode(text, strnlen(text, 4), &code_point);
    return (struct hl_token){HL_TOKEN_SIGN, {text, HL_MAX(size, 1)}};
}

char *hl_token_event_name(struct hl_span name, struct hl_arena *arena)
{
    char *text = hl_arena_alloc(arena, name.length + 1, 1);
    size_t length = 0;
    for (size_t at = 0; text && at < name.length; at++) {
        char character = name.text[at];
        if (character == '@')
            character = '/';
        /* Some tables escape twice. */
        while (character == '\\' && at + 1 < name.length)
            character = name.text[++at];
        text[length++] = character;
    }
    return text;
}
