/*
 * Reads one line of saved counts, whichever its form. What stands in front of a row is a prefix,
 * and is dropped from every following line that starts with the same shape.
 */
#pragma once

#include "import/counts/forms.h"

enum hl_line_verdict hl_read_counts_line(struct hl_counts_reader *reader, struct hl_span line);

/* After the last line. A prefix that only one row had was the counted program's own output. */
void hl_warn_of_lone_prefix(struct hl_counts_reader *reader);
