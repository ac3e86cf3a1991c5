#include "catalog/regex.h"

#include <string.h>

#include "base/text.h"

#define LONGEST_REGEX 256
#define MOST_REPEATS 32

/* The bracket that closes a set such as [^]a[:digit:]], or NULL. */
static const char *end_of_set(const char *at)
{
    at += at[1] == '^' ? 2 : 1;
    at += *at == ']';
    for (; *at && *at != ']'; at++) {
        if (at[0] != '[' || !at[1] || !strchr(":.=", at[1]))
            continue;
        at = strstr(at + 2, ((char[]){at[1], ']', '\0'}));
        if (!at)
            return NULL;
        at++;
    }
    return *at ? at : NULL;
}

/* The brace that closes a count such as {4}, or NULL. */
static const char *end_of_count(const char *at)
{
    struct hl_span digits = {at + 1, strcspn(at + 1, "}")};
    uint64_t count;
    return hl_parse_unsigned(digits, 10, &count) && count <= MOST_REPEATS ? strchr(at, '}') : NULL;
}

/*
 * regcomp copies what is repeated and what follows an anchor, so that x++++ or \b\b\b\b take
 * exponential time and memory. Hence only a character or a set may be repeated, anchors stand at
 * the ends, and only punctuation is escaped, which also rules out back-references.
 */
static bool is_cheap(const char *pattern)
{
    if (strlen(pattern) > LONGEST_REGEX || strchr(pattern, '{') != strrchr(pattern, '{'))
        return false;
    bool can_repeat = false;
    for (const char *at = pattern; *at; at++) {
        char first = *at;
        bool is_optional_group = first == '?' && at > pattern && at[-1] == ')';
        if (strchr("*+?{", first) && !can_repeat && !is_optional_group)
            return false;
        if (first == '^' || (first == '$' && at[1]))
            return false;
        if (first == '\\')
            at = at[1] && strchr("\\^$.[]()|*+?{}-", at[1]) ? at + 1 : NULL;
        else if (first == '[')
            at = end_of_set(at);
        else if (first == '{')
            at = end_of_count(at);
        if (!at)
            return false;
        can_repeat = !strchr("*+?{()|", first);
    }
    return true;
}

bool hl_regex_compile(regex_t *regex, const char *pattern)
{
    /* Only whole texts are matched, so this anchor would add nothing but its cost. */
    pattern += *pattern == '^';
    return is_cheap(pattern) && regcomp(regex, pattern, REG_EXTENDED | REG_ICASE) == 0;
}

bool hl_regex_matches_whole(const regex_t *regex, const char *text)
{
    regmatch_t match;
    return regexec(regex, text, 1, &match, 0) == 0 && match.rm_so == 0 && text[match.rm_eo] == '\0';
}

bool hl_regex_matches(const char *pattern, const char *text)
{
    regex_t regex;
    if (!hl_regex_compile(&regex, pattern))
        return false;
    bool matches = hl_regex_matches_whole(&regex, text);
    regfree(&regex);
    return matches;
}

bool hl_regex_is_usable(const char *pattern)
{
    regex_t regex;
    if (!hl_regex_compile(&regex, pattern))
        return false;
    regfree(&regex);
    return true;
}
