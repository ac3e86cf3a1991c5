/*
 * What a log or a mail puts in front of each line: "[10:00:01] ", "host perf[123]: ", "> ". It is
 * known by its shape, in which a run of digits, of letters or of blanks stands for any such run.
 */
#pragma once

#include "base/text.h"

/* A zeroed one matches no line. */
struct hl_line_prefix {
    char shape[128];
};

/* The shape of what stands in `line` before `rest`. */
struct hl_line_prefix hl_line_prefix_of(struct hl_span line, const char *rest);

/* Takes it off the line, but for the blanks after it. False if the line starts otherwise. */
bool hl_drop_line_prefix(const struct hl_line_prefix *prefix, struct hl_span *line);
