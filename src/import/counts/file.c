#include "import/counts/file.h"

#include <stdio.h>
#include <string.h>

#include "import/counts/read.h"
#include "import/counts/stat_record.h"
#include "perfdata/format.h"

static bool read_any_form(const char *path, struct hl_lines *lines, struct hl_gatherer *gatherer,
                          struct hl_error *error)
{
    struct hl_span start = hl_lines_peek(lines);
    if (!hl_has_file_magic(start.text, start.length))
        return hl_counts_read_lines(lines, gatherer, error);

    /* The start of a pipe has been taken, so the recording's reader gets a whole copy. */
    char copy[sizeof("/proc/self/fd/2147483647")];
    snprintf(copy, sizeof(copy), "/proc/self/fd/%d", lines->descriptor);
    bool is_named_file = lines->offset >= 0 && strcmp(path, "-") != 0;
    return hl_lines_keep_whole(lines, error) &&
           hl_counts_read_stat_record(is_named_file ? path : copy, lines->name, gatherer, error);
}

bool hl_counts_read_file(const char *path, hl_counts_visitor *visit, void *data,
                         struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_lines lines;
    if (!hl_lines_open(&lines, path, error))
        return false;
    struct hl_gatherer gatherer = hl_gatherer_make(visit, data, warnings);
    bool done = read_any_form(path, &lines, &gatherer, error) &&
                hl_gather_finish(&gatherer, lines.name, error);
    hl_gatherer_free(&gatherer);
    hl_lines_close(&lines);
    return done;
}
