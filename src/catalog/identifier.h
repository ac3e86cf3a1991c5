/* CPU identifiers: the one form in which tables know them, and matching them against patterns. */
#pragma once

#include <stdbool.h>

struct hl_identifier {
    char text[128];
    char without_stepping[128]; /* the same as `text`, except on x86 */
    bool lacks_stepping;
};

/*
 * GenuineIntel,6,85,4 becomes GenuineIntel-6-55-4; an MIDR gets 16 digits and loses its variant
 * and revision; a PVR gets 8 digits. False when the text is too long to be an identifier.
 */
bool hl_identifier_read(struct hl_identifier *identifier, const char *text);

bool hl_identifier_matches_glob(const struct hl_identifier *identifier, const char *pattern);
bool hl_identifier_matches_regex(const struct hl_identifier *identifier, const char *pattern);
