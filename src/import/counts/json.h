/* Our JSON, a single document of any size that is read a row at a time, and that of perf stat -j.
 */
#pragma once

#include "import/counts/forms.h"

/* May go on to read further lines, to the end of a document. */
enum hl_line_verdict hl_read_json(struct hl_counts_reader *reader, struct hl_span line);
