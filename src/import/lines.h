/* A text file or a pipe, a line at a time: with any line ends, and in UTF-8 or marked UTF-16. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

struct hl_lines {
    const char *name; /* for messages */
    uint64_t number;  /* of the last line that was returned */
    size_t longest;   /* a longer line comes in pieces */
    bool unfinished;  /* the last line was such a piece, or the file ended without a line end */

    int descriptor;
    off_t offset; /* of the next read, or -1 in a pipe */
    bool at_end;
    bool after_return; /* a newline that comes next belongs to the last line */
    struct hl_buffer text;
    size_t start; /* of what has not been returned */
};

/* "-" is standard input. On failure nothing is left to close. */
bool hl_lines_open(struct hl_lines *lines, const char *path, struct hl_error *error);

/* The line lasts until the next call, and has no line end. Its text is NULL past the last. */
bool hl_lines_next(struct hl_lines *lines, struct hl_span *line, struct hl_error *error);

/* What has been read and not yet returned: after opening, at least 8 bytes if there are any. */
struct hl_span hl_lines_peek(const struct hl_lines *lines);

/* Opens a second reader at the same place. The rest of a pipe first moves to a temporary file. */
bool hl_lines_fork(struct hl_lines *lines, struct hl_lines *copy, struct hl_error *error);

/* Before any line is taken: makes `descriptor` a regular file that holds the whole input. */
bool hl_lines_keep_whole(struct hl_lines *lines, struct hl_error *error);

void hl_lines_close(struct hl_lines *lines);
