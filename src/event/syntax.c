#include "event/syntax.h"

#include <string.h>

static void skip_spaces(struct hl_scanner *scanner)
{
    while (hl_is_space(*scanner->next))
        scanner->next++;
}

/* Takes everything before the first of `stops`, without the spaces at its end. */
static struct hl_span take_until(struct hl_scanner *scanner, const char *stops)
{
    struct hl_span span = {scanner->next, strcspn(scanner->next, stops)};
    scanner->next += span.length;
    while (span.length > 0 && hl_is_space(span.text[span.length - 1]))
        span.length--;
    return span;
}

bool hl_scan_character(struct hl_scanner *scanner, char character)
{
    skip_spaces(scanner);
    if (*scanner->next != character)
        return false;
    if (character != '\0')
        scanner->next++;
    return true;
}

bool hl_scan_group_start(struct hl_scanner *scanner)
{
    const char *stop = scanner->next + strcspn(scanner->next, ",{}/:");
    if (*stop != '{')
        return false;
    scanner->next = stop + 1;
    return true;
}

struct hl_span hl_scan_modifiers(struct hl_scanner *scanner)
{
    hl_scan_character(scanner, ':');
    struct hl_span letters = {scanner->next, 0};
    while (hl_is_letter(letters.text[letters.length]))
        letters.length++;
    scanner->next += letters.length;
    return letters;
}

static bool scan_value(struct hl_scanner *scanner, struct hl_term *term)
{
    const char *quote = scanner->next;
    if (hl_scan_character(scanner, '\'')) {
        term->value = take_until(scanner, "'");
        term->numeric = false;
        return hl_scan_character(scanner, '\'') ||
               hl_fail_on(scanner, quote, HL_ERROR_INPUT, "this quote is never closed");
    }
    term->value = take_until(scanner, ",/");
    if (term->value.length == 0)
        return hl_fail_on(scanner, term->value.text, HL_ERROR_INPUT,
                          "a value is missing after '%.*s='", HL_QUOTED(term->name));
    term->numeric = hl_parse_unsigned(term->value, 0, &term->number);
    return true;
}

static bool scan_term(struct hl_scanner *scanner, struct hl_term *term)
{
    skip_spaces(scanner);
    *term = (struct hl_term){.name = take_until(scanner, ",/="), .numeric = true, .number = 1};
    if (term->name.length == 0)
        return hl_fail_on(scanner, scanner->next, HL_ERROR_INPUT,
                          "a term such as event=0x3c is missing here");
    return !hl_scan_character(scanner, '=') || scan_value(scanner, term);
}

bool hl_scan_terms(struct hl_scanner *scanner, char end, struct hl_terms *terms)
{
    terms->count = 0;
    if (hl_scan_character(scanner, end))
        return true;
    do {
        if (terms->count == HL_TERM_LIMIT)
            return hl_fail_on(scanner, scanner->next, HL_ERROR_LIMIT,
                              "an event can have at most %d terms", HL_TERM_LIMIT);
        if (!scan_term(scanner, &terms->items[terms->count++]))
            return false;
    } while (hl_scan_character(scanner, ','));
    return hl_scan_character(scanner, end) ||
           hl_fail_on(scanner, scanner->next, HL_ERROR_INPUT, "the terms must end with '/'");
}

bool hl_is_breakpoint(const char *text)
{
    return strncmp(text, "mem:", 4) == 0 && hl_is_digit(text[4]);
}

bool hl_scan_event(struct hl_scanner *scanner, struct hl_event_syntax *event)
{
    skip_spaces(scanner);
    event->head = take_until(scanner, ",{}/");
    if (event->head.length == 0)
        return hl_fail_on(scanner, scanner->next, HL_ERROR_INPUT, "an event is missing here");

    /* In mem:0x1000/8:w the slash brings a length, where other slashes bring terms. */
    if (scanner->next[0] == '/' && hl_is_digit(scanner->next[1]) &&
        hl_is_breakpoint(event->head.text)) {
        scanner->next++;
        struct hl_span rest = take_until(scanner, ",{}/");
        event->head.length = (size_t)(rest.text + rest.length - event->head.text);
    }

    event->text = event->head;
    event->terms.count = 0;
    event->modifiers = (struct hl_span){scanner->next, 0};
    event->has_terms = hl_scan_character(scanner, '/');
    if (!event->has_terms)
        return true;
    if (!hl_scan_terms(scanner, '/', &event->terms))
        return false;
    event->modifiers = hl_scan_modifiers(scanner);
    event->text.length = (size_t)(scanner->next - event->text.text);
    event->text = hl_span_trim(event->text);
    return true;
}

bool hl_scan_lone_event(const struct hl_scanner *scanner, struct hl_event_syntax *event)
{
    struct hl_span text = {scanner->next, strcspn(scanner->next, ",{}/")};
    if (text.length == 0 || *hl_span_end(text) != '\0' || hl_is_space(text.text[0]) ||
        hl_is_space(text.text[text.length - 1]))
        return false;
    event->text = event->head = text;
    event->has_terms = false;
    event->modifiers = (struct hl_span){hl_span_end(text), 0};
    event->terms.count = 0;
    return true;
}

bool hl_parse_raw_code(struct hl_span text, uint64_t *config)
{
    if (text.length < 2 || text.text[0] != 'r')
        return false;
    size_t start = text.length > 3 && memcmp(text.text, "r0x", 3) == 0 ? 3 : 1;
    return hl_parse_unsigned((struct hl_span){text.text + start, text.length - start}, 16, config);
}
