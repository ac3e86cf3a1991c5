#include "record/heap/launch/environment.h"

#include <elf.h>
#include <string.h>

/* Where the user has an LD_PRELOAD, ours takes its place and this prefix hides the user's. */
#define SAVED_PREFIX "HWLENS_SAVED_"

enum {
    ADDED_VARIABLES = 2,
    LINK_NUMBERS = offsetof(struct hl_link, library) / sizeof(uint64_t),
    LINK_TEXT_SIZE = sizeof(HL_LINK_VARIABLE) + LINK_NUMBERS * sizeof("18446744073709551615") +
                     HL_LIBRARY_PATH_SIZE,
};

static char *const *find(char *const *environment, const char *name)
{
    char *const *last = NULL;
    for (size_t length = strlen(name); environment && *environment; environment++) {
        if (strncmp(*environment, name, length) == 0)
            last = environment;
    }
    return last;
}

const char *hl_variable_in(char *const *environment, const char *name)
{
    char *const *entry = find(environment, name);
    return entry ? *entry + strlen(name) : NULL;
}

static size_t count_of(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

/* Both give the place of the terminator. */
static char *put_text(char *out, const char *text)
{
    size_t length = strlen(text);
    memcpy(out, text, length + 1);
    return out + length;
}

static char *put_number(char *out, uint64_t number)
{
    char *end = out + 1;
    for (uint64_t rest = number / 10; rest > 0; rest /= 10)
        end++;
    *end = '\0';
    for (char *digit = end; digit > out; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

void hl_descriptor_path(char *path, uint64_t pid, uint64_t descriptor)
{
    path = put_text(path, "/proc/");
    path = pid ? put_number(path, pid) : put_text(path, "self");
    put_number(put_text(path, "/fd/"), descriptor);
}

static char *put_link(char *out, const struct hl_link *link)
{
    uint64_t numbers[LINK_NUMBERS];
    memcpy(numbers, link, sizeof(numbers));
    out = put_text(out, HL_LINK_VARIABLE);
    for (size_t at = 0; at < LINK_NUMBERS; at++)
        out = put_text(put_number(out, numbers[at]), ",");
    return put_text(out, link->library);
}

static bool parse_link(const char *text, struct hl_link *link)
{
    uint64_t numbers[LINK_NUMBERS] = {0};
    for (size_t at = 0; at < LINK_NUMBERS; at++) {
        for (; *text >= '0' && *text <= '9'; text++)
            numbers[at] = numbers[at] * 10 + (uint64_t)(*text - '0');
        if (*text++ != ',')
            return false;
    }
    if (strlen(text) >= sizeof(link->library))
        return false;
    memcpy(link, numbers, sizeof(numbers));
    put_text(link->library, text);
    return true;
}

size_t hl_environment_room(char *const *environment)
{
    char *const *preload = find(environment, HL_PRELOAD_VARIABLE);
    return (count_of(environment) + ADDED_VARIABLES + 1) * sizeof(char *) + LINK_TEXT_SIZE +
           sizeof(HL_PRELOAD_VARIABLE SAVED_PREFIX) + HL_LIBRARY_PATH_SIZE +
           (preload ? 2 * (strlen(*preload) + 1) : 0);
}

char **hl_environment_add(char *const *environment, const struct hl_link *link, const char *library,
                          void *room)
{
    size_t count = count_of(environment);
    char **result = room;
    for (size_t at = 0; at < count; at++)
        result[at] = environment[at];
    char *text = result[count] = (char *)(result + count + ADDED_VARIABLES + 1);
    result[count + 1] = text = put_link(text, link) + 1;
    result[count + 2] = NULL;

    char *const *theirs = find(environment, HL_PRELOAD_VARIABLE);
    if (theirs)
        result[theirs - environment] = text = put_text(put_text(text, SAVED_PREFIX), *theirs) + 1;
    text = put_text(text, HL_PRELOAD_VARIABLE);
    /* Ours comes last. It exports nothing, and the user's library may insist on being first. */
    if (theirs)
        text = put_text(put_text(text, *theirs + strlen(HL_PRELOAD_VARIABLE)), ":");
    put_text(text, library);
    return result;
}

static void erase(char *text)
{
    memset(text, 0, strlen(text));
}

bool hl_environment_take(char **environment, struct hl_link *link)
{
    char **added = (char **)find(environment, HL_LINK_VARIABLE);
    char **preload = (char **)find(environment, HL_PRELOAD_VARIABLE);
    if (!added || !added[1] || !preload || !parse_link(*added + strlen(HL_LINK_VARIABLE), link))
        return false;
    /* /proc/self/environ shows the strings themselves. */
    erase(*added);
    erase(*preload);
    if (preload != added + 1) {
        memset(added[1], 0, strlen(SAVED_PREFIX));
        *preload = added[1] + strlen(SAVED_PREFIX);
    }
    while ((added[0] = added[ADDED_VARIABLES]))
        added++;
    /* Some runtimes look for the auxiliary vector right after the environment. */
    added[1] = (char *)AT_IGNORE;
    added[2] = NULL;
    return true;
}
