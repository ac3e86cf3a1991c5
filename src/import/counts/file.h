/* Opens saved counts of any form. */
#pragma once

#include "base/warnings.h"
#include "import/counts/snapshot.h"

/* "-" is standard input. */
bool hl_counts_read_file(const char *path, hl_counts_visitor *visit, void *data,
                         struct hl_warnings *warnings, struct hl_error *error);
