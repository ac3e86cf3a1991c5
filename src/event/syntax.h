/* Splits an event string into its parts. What the names mean is decided elsewhere. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define HL_TERM_LIMIT 64

/* Every span points into the string, which is how an error knows its position. */
struct hl_scanner {
    const char *start;
    const char *next;
    struct hl_error *error;
};

#define hl_fail_on(scanner, place, kind, ...) \
    hl_fail_at((scanner)->error, kind, (uint64_t)((place) - (scanner)->start), __VA_ARGS__)

/* For "'%.*s'": a name of any length leaves room for the rest of the message. */
#define HL_QUOTED(span) (int)HL_MIN((span).length, 200), (span).text

/* "umask=0x1", "name='a,b'" or "edge" */
struct hl_term {
    struct hl_span name;
    struct hl_span value; /* its text is NULL when there is none */
    bool numeric;         /* a term without a value is the number 1 */
    uint64_t number;
};

struct hl_terms {
    size_t count;
    struct hl_term items[HL_TERM_LIMIT];
};

/* HEAD, or HEAD/TERMS/MODIFIERS. Colons stay in the head: only names tell what they separate. */
struct hl_event_syntax {
    struct hl_span text;
    struct hl_span head;
    bool has_terms;
    struct hl_span modifiers;
    struct hl_terms terms;
};

/* Steps over spaces, then over `character` if that is next. */
bool hl_scan_character(struct hl_scanner *scanner, char character);

/* Steps over "{" or "NAME{" if that is next. */
bool hl_scan_group_start(struct hl_scanner *scanner);

/* Takes the letters that are next, after an optional colon. */
struct hl_span hl_scan_modifiers(struct hl_scanner *scanner);

bool hl_scan_event(struct hl_scanner *scanner, struct hl_event_syntax *event);

/* The usual case, in one pass: all that is left is one event without terms. */
bool hl_scan_lone_event(const struct hl_scanner *scanner, struct hl_event_syntax *event);

/* Takes terms up to `end`, which is '/' in an event and NUL in the definition of an alias. */
bool hl_scan_terms(struct hl_scanner *scanner, char end, struct hl_terms *terms);

bool hl_is_breakpoint(const char *text);

/* "r1d1", "r0x1d1" */
bool hl_parse_raw_code(struct hl_span text, uint64_t *config);
