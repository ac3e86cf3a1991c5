#include "catalog/identifier.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "catalog/regex.h"

#define MIDR_IMPLEMENTER UINT64_C(0xff000000)
#define MIDR_ARCHITECTURE UINT64_C(0x000f0000)
#define MIDR_VARIANT_AND_REVISION UINT64_C(0x00f0000f)

/* perf.data headers have decimal numbers and commas; tables have dashes, and hex after the family.
 */
static bool read_x86(struct hl_identifier *identifier, const char *text)
{
    char separator = strchr(text, ',') ? ',' : '-';
    struct hl_span rest = hl_span_of(text);
    struct hl_span maker;
    if (!hl_is_letter(text[0]) || !hl_span_split(&rest, separator, &maker))
        return false;

    uint64_t numbers[3];
    size_t count = 0;
    for (struct hl_span piece; hl_span_split(&rest, separator, &piece); count++) {
        bool is_hex = separator == '-' && count > 0 && !memchr(piece.text, 'x', piece.length);
        if (count == 3 || !hl_parse_unsigned(piece, is_hex ? 16 : 0, &numbers[count]))
            return false;
    }
    if (count < 2)
        return false;

    snprintf(identifier->without_stepping, sizeof(identifier->without_stepping),
             "%.*s-%" PRIu64 "-%" PRIX64, HL_SPAN_ARGUMENTS(maker), numbers[0], numbers[1]);
    identifier->lacks_stepping = count == 2;
    snprintf(identifier->text, sizeof(identifier->text), "%.100s-%" PRIX64,
             identifier->without_stepping, count == 3 ? numbers[2] : 0);
    return true;
}

static void read_register(struct hl_identifier *identifier, uint64_t value)
{
    bool is_midr = (value & MIDR_IMPLEMENTER) && (value & MIDR_ARCHITECTURE) == MIDR_ARCHITECTURE;
    if (is_midr)
        value &= ~MIDR_VARIANT_AND_REVISION;
    snprintf(identifier->text, sizeof(identifier->text), "0x%0*" PRIx64, is_midr ? 16 : 8, value);
}

bool hl_identifier_read(struct hl_identifier *identifier, const char *text)
{
    size_t length = strlen(text);
    if (length >= sizeof(identifier->text))
        return false;
    identifier->lacks_stepping = false;
    if (read_x86(identifier, text))
        return true;

    bool has_prefix = text[0] == '0' && hl_lower(text[1]) == 'x';
    uint64_t value;
    if ((has_prefix || length >= 8) &&
        hl_parse_unsigned(hl_span_of(text + (has_prefix ? 2 : 0)), 16, &value) &&
        value <= UINT32_MAX)
        read_register(identifier, value);
    else
        memcpy(identifier->text, text, length + 1);
    memcpy(identifier->without_stepping, identifier->text, strlen(identifier->text) + 1);
    return true;
}

bool hl_identifier_matches_glob(const struct hl_identifier *identifier, const char *pattern)
{
    return fnmatch(pattern, identifier->without_stepping, FNM_CASEFOLD) == 0 ||
           fnmatch(pattern, identifier->text, FNM_CASEFOLD) == 0;
}

/* Compiling takes some 20 microseconds, and a pattern's plain beginning rules out most. */
static bool could_match(const char *pattern, const char *text)
{
    size_t plain = strcspn(pattern, "\\^$.[]()|*+?{");
    if (plain > 0 && strchr("*?{", pattern[plain]))
        plain--;
    if (strchr(pattern, '|') && !strchr(pattern, '('))
        return true;
    return strncasecmp(pattern, text, plain) == 0;
}

bool hl_identifier_matches_regex(const struct hl_identifier *identifier, const char *pattern)
{
    /* Older powerpc tables write a PVR without its 0x. */
    const char *bare = identifier->text + (hl_starts_with(identifier->text, "0x") ? 2 : 0);
    regex_t regex;
    if ((!could_match(pattern, identifier->text) && !could_match(pattern, bare)) ||
        !hl_regex_compile(&regex, pattern))
        return false;
    bool matches = hl_regex_matches_whole(&regex, identifier->text) ||
                   hl_regex_matches_whole(&regex, identifier->without_stepping) ||
                   hl_regex_matches_whole(&regex, bare);
    regfree(&regex);
    return matches;
}
