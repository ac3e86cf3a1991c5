#include "analysis/annotate/names.h"

#include <string.h>

static bool starts_clone_suffix(const char *text)
{
    static const char *const suffixes[] = {
        ".constprop.", ".isra.",        ".part.",   ".cold.",   ".lto_priv.",
        ".llvm.",      ".specialized.", ".__uniq.", ".__part.", NULL,
    };
    return hl_starts_with_any(text, suffixes) || strcmp(text, ".cold") == 0 ||
           strcmp(text, ".localalias") == 0;
}

struct hl_span hl_clone_origin(const char *name)
{
    /* Go's names have dots of their own. */
    const char *dot = strchr(name, '.');
    while (dot && !starts_clone_suffix(dot))
        dot = strchr(dot + 1, '.');
    return dot ? hl_span_between(name, dot) : hl_span_of(name);
}

/* Compares from the end, and passes over the template arguments that `wanted` leaves out. */
static bool ends_with_component(struct hl_span name, const char *wanted)
{
    size_t left = name.length, depth = 0, wanted_left = strlen(wanted);
    for (; left > 0 && wanted_left > 0; left--) {
        char character = name.text[left - 1];
        if (depth == 0 && character == wanted[wanted_left - 1])
            wanted_left--;
        else if (character == '>')
            depth++;
        else if (depth == 0)
            return false;
        else if (character == '<')
            depth--;
    }
    return wanted_left == 0 && (left == 0 || strchr(":./", name.text[left - 1]));
}

enum hl_name_match hl_match_function_name(const char *name, const char *wanted)
{
    if (!name || !*wanted)
        return HL_NAME_DIFFERS;
    struct hl_span origin = hl_clone_origin(name);
    if (strcmp(name, wanted) == 0 || hl_span_is(origin, wanted))
        return HL_NAME_MATCHES;
    return ends_with_component(origin, wanted) ? HL_NAME_MATCHES_LOOSELY : HL_NAME_DIFFERS;
}
