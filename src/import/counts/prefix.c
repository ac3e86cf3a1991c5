#include "import/counts/prefix.h"

#include <string.h>

static char kind_of(char character)
{
    if (hl_is_digit(character))
        return '9';
    if (hl_is_letter(character) || (unsigned char)character >= 0x80)
        return 'a';
    return hl_is_space(character) ? ' ' : character;
}

static const char *after_run(const char *at, const char *end)
{
    char kind = kind_of(*at++);
    while (at < end && kind_of(*at) == kind && strchr("9a ", kind))
        at++;
    return at;
}

struct hl_line_prefix hl_line_prefix_of(struct hl_span line, const char *rest)
{
    struct hl_line_prefix prefix = {0};
    size_t length = 0;
    const char *end = hl_span_end(line);
    for (const char *at = hl_span_trim(line).text; at < rest; at = after_run(at, end)) {
        if (length + 1 == sizeof(prefix.shape))
            return (struct hl_line_prefix){0};
        prefix.shape[length++] = kind_of(*at);
    }
    return prefix;
}

bool hl_drop_line_prefix(const struct hl_line_prefix *prefix, struct hl_span *line)
{
    if (!prefix->shape[0])
        return false;
    const char *at = hl_span_trim(*line).text, *end = hl_span_end(*line);
    for (const char *kind = prefix->shape; *kind; kind++) {
        /* Editors and mailers trim the blank that ends a prefix from an empty line. */
        if (*kind == ' ' && !kind[1] && (at == end || hl_is_space(*at)))
            break;
        if (at == end || kind_of(*at) != *kind)
            return false;
        at = after_run(at, end);
    }
    *line = hl_span_between(at, end);
    return true;
}
