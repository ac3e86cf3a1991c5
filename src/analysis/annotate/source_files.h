/* The text of source lines. Each file is looked for and read once. */
#pragma once

#include "base/warnings.h"
#include "symbols/source.h"

enum { HL_LARGEST_SOURCE_FILE = 64 << 20 };

/* Set the first two members, and zero the rest. */
struct hl_source_files {
    /* Tried before the recorded path, each with ever shorter ends of that path. */
    struct hl_string_list folders;
    struct hl_warnings *warnings;

    struct hl_names paths;
    HL_ARRAY(struct hl_source_file) files; /* numbered as the paths are */
    bool failed;                           /* memory ran out */
};

/*
 * Without blanks at its ends, and with tabs as spaces. NULL when the file or the line is missing.
 * `binary` was compiled from it. The text lives as long as `files`.
 */
const char *hl_source_text(struct hl_source_files *files, struct hl_object *binary,
                           struct hl_source_line line);

/* Likewise, but with the blanks at its start. */
const char *hl_indented_source_text(struct hl_source_files *files, struct hl_object *binary,
                                    struct hl_source_line line);

/* Of a file that a text was asked for; otherwise 0. */
size_t hl_source_line_count(const struct hl_source_files *files, const char *path);

void hl_source_files_free(struct hl_source_files *files);
