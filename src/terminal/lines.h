/* A renderer's output, cut into the lines of a screen. */
#pragma once

#include "base/array.h"
#include "base/text.h"
#include "print/output.h"

struct hl_lines {
    struct hl_output output;
    HL_ARRAY(size_t) ends;
};

/* Empties them, and gives the output to render into. */
struct hl_output *hl_lines_begin(struct hl_lines *lines, size_t width);

/* With `folds`, a line that is too wide continues on the next. False when memory has run out. */
bool hl_lines_end(struct hl_lines *lines, bool folds);

static inline size_t hl_lines_count(const struct hl_lines *lines)
{
    return lines->ends.count;
}

struct hl_span hl_lines_at(const struct hl_lines *lines, size_t index);

void hl_lines_free(struct hl_lines *lines);
