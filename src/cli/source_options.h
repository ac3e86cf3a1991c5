/* The options of the commands that show source text. */
#pragma once

#include "cli/options.h"

/* `folders` is a struct hl_string_list. */
bool hl_parse_source_path(const char *value, void *folders, struct hl_error *error);

// clang-format off
#define HL_SOURCE_OPTIONS(options) \
    {0, "source-path", "DIR", "look for source files under DIR first; may be repeated", \
     .parse = hl_parse_source_path, .target = &(options)->source_folders}, \
    {0, "no-source", NULL, "leave the text of the source out", .flag = &(options)->hides_source}
// clang-format on
