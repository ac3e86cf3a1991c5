/* Strings and the numbers in them. Nothing here depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline char hl_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

static inline char hl_upper(char character)
{
    return (char)(character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character);
}

static inline bool hl_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool hl_is_letter(char character)
{
    return hl_lower(character) >= 'a' && hl_lower(character) <= 'z';
}

static inline bool hl_is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

bool hl_starts_with(const char *text, const char *prefix);
bool hl_ends_with(const char *text, const char *suffix);
bool hl_equal_ignoring_case(const char *left, const char *right);

/* Changes `text` in place and returns it. It may be NULL. */
char *hl_make_lower(char *text);

/* What follows the last slash. */
const char *hl_base_name(const char *path);

/* A piece of a longer string, not terminated. Print it with "%.*s", HL_SPAN_ARGUMENTS(span). */
struct hl_span {
    const char *text;
    size_t length;
};

#define HL_SPAN_ARGUMENTS(span) (int)(span).length, (span).text

static inline struct hl_span hl_span_between(const char *start, const char *end)
{
    return (struct hl_span){start, (size_t)(end - start)};
}

static inline const char *hl_span_end(struct hl_span span)
{
    return span.text + span.length;
}

struct hl_span hl_span_of(const char *text);
struct hl_span hl_span_trim(struct hl_span span);
bool hl_span_is(struct hl_span span, const char *text);
bool hl_span_is_ignoring_case(struct hl_span span, const char *text);

/* Takes the next piece off `rest`: while (hl_span_split(&rest, ',', &piece)) ... */
bool hl_span_split(struct hl_span *rest, char separator, struct hl_span *piece);

/* Splits at the first `separator`. Without one, all is `before` and the text of `after` is NULL. */
void hl_span_cut(struct hl_span span, char separator, struct hl_span *before,
                 struct hl_span *after);

/* The whole span must be the number. Base 0 means decimal, or hex after 0x; never octal. */
bool hl_parse_unsigned(struct hl_span span, unsigned base, uint64_t *value);
bool hl_parse_real(struct hl_span span, double *value);

/* The size of the UTF-8 character at `text`, or 0 when the bytes are not valid UTF-8. */
size_t hl_utf8_decode(const char *text, size_t length, uint32_t *code_point);

/* For suggestions: the edits between two names, ignoring case, or limit + 1 when over `limit`. */
size_t hl_edit_distance(struct hl_span left, struct hl_span right, size_t limit);

/* `text` may be NULL, and `prefixes` ends with one. */
bool hl_starts_with_any(const char *text, const char *const *prefixes);
