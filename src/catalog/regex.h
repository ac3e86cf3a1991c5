/* The extended regular expressions of vendor tables: only those that are cheap to compile. */
#pragma once

#include <regex.h>
#include <stdbool.h>

/* Ignores case. Free the result with regfree. */
bool hl_regex_compile(regex_t *regex, const char *pattern);
bool hl_regex_matches_whole(const regex_t *regex, const char *text);

/* Compiles, matches the whole text and frees. */
bool hl_regex_matches(const char *pattern, const char *text);
bool hl_regex_is_usable(const char *pattern);
