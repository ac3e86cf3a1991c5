/* The code of one event: each function, and its data, callers and listing. */
#pragma once

#include "analysis/annotate/source_files.h"
#include "analysis/page/results.h"

/*
 * A row for each function, which its rank identifies. The facts "data", "callers" and "listings"
 * are tables whose "function" and "object" are ranks. `source` may be NULL.
 */
struct hl_table *hl_functions_table(const struct hl_page_results *results, size_t event,
                                    struct hl_source_files *source);
