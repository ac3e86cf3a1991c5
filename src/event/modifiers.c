#include "event/modifiers.h"

#include <string.h>

#define MOST_PRECISE 3

/* b asks perf to count through BPF, which changes nothing in the attribute. */
static const char modifier_letters[] = "ukhpPGHSDIWebRX";

static const struct {
    char letter;
    enum hl_event_request request;
} requests[] = {
    {'u', HL_REQUEST_PRIVILEGE},      {'k', HL_REQUEST_PRIVILEGE},
    {'h', HL_REQUEST_PRIVILEGE},      {'G', HL_REQUEST_GUEST_OR_HOST},
    {'H', HL_REQUEST_GUEST_OR_HOST},  {'P', HL_REQUEST_MOST_PRECISE},
    {'S', HL_REQUEST_SAMPLE_READ},    {'W', HL_REQUEST_WEAK_GROUP},
    {'R', HL_REQUEST_RETIRE_LATENCY}, {'X', HL_REQUEST_KEEP_GROUP},
};

struct modifiers {
    uint64_t letters; /* a bit for each, counting from 'A' */
    unsigned precise;
    unsigned requests;
};

static bool is_modifier(char letter)
{
    return letter != '\0' && strchr(modifier_letters, letter);
}

static bool has(const struct modifiers *modifiers, char letter)
{
    return modifiers->letters >> (letter - 'A') & 1;
}

bool hl_are_modifiers(struct hl_span letters)
{
    for (size_t i = 0; i < letters.length; i++)
        if (!is_modifier(letters.text[i]))
            return false;
    return true;
}

static bool parse(const struct hl_scanner *scanner, struct hl_span letters, bool to_group,
                  struct modifiers *modifiers)
{
    for (const char *at = letters.text; at < letters.text + letters.length; at++) {
        if (!is_modifier(*at))
            return hl_fail_on(scanner, at, HL_ERROR_INPUT,
                              "unknown modifier in '%.*s'; the modifiers are %s",
                              HL_QUOTED(letters), modifier_letters);
        if (*at == 'W' && !to_group)
            return hl_fail_on(scanner, at, HL_ERROR_INPUT, "W is for groups, as in {a,b}:W");
        if (*at == 'p')
            modifiers->precise++;
        else if (has(modifiers, *at))
            return hl_fail_on(scanner, at, HL_ERROR_INPUT, "the modifier %c is repeated", *at);
        modifiers->letters |= UINT64_C(1) << (*at - 'A');
    }
    for (size_t i = 0; i < HL_COUNT(requests); i++)
        if (has(modifiers, requests[i].letter))
            modifiers->requests |= requests[i].request;
    return true;
}

/* The first level that is named leaves out all others; any further one is let in again. */
static void apply_levels(const struct modifiers *modifiers, struct hl_perf_attr *attr)
{
    if (modifiers->requests & HL_REQUEST_PRIVILEGE) {
        bool first = !attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv;
        attr->exclude_user = (first || attr->exclude_user) && !has(modifiers, 'u');
        attr->exclude_kernel = (first || attr->exclude_kernel) && !has(modifiers, 'k');
        attr->exclude_hv = (first || attr->exclude_hv) && !has(modifiers, 'h');
    }
    if (modifiers->requests & HL_REQUEST_GUEST_OR_HOST) {
        bool first = !attr->exclude_guest && !attr->exclude_host;
        attr->exclude_guest = (first || attr->exclude_guest) && !has(modifiers, 'G');
        attr->exclude_host = (first || attr->exclude_host) && !has(modifiers, 'H');
    }
}

bool hl_apply_modifiers(const struct hl_scanner *scanner, struct hl_span letters, bool to_group,
                        struct hl_event *events, size_t count)
{
    struct modifiers modifiers = {0};
    if (letters.length == 0)
        return true;
    if (!parse(scanner, letters, to_group, &modifiers))
        return false;

    for (size_t i = 0; i < count; i++) {
        struct hl_perf_attr *attr = &events[i].attr;
        unsigned precise = attr->precise_ip + modifiers.precise;
        if (precise > MOST_PRECISE)
            return hl_fail_on(scanner, letters.text, HL_ERROR_INPUT,
                              "the highest precision is ppp, counting the group's and the event's");
        attr->precise_ip = precise & MOST_PRECISE;
        apply_levels(&modifiers, attr);
        attr->exclude_idle |= has(&modifiers, 'I');
        /* The kernel takes these two from a group's leader, and refuses them on members. */
        if (!to_group || events[i].leader == events[0].leader + i) {
            attr->pinned |= has(&modifiers, 'D');
            attr->exclusive |= has(&modifiers, 'e');
        }
        events[i].requests |= modifiers.requests;
    }
    return true;
}
