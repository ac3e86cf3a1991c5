/* The data of one event: each object, and its fields, lines and callers. */
#pragma once

#include "analysis/annotate/source_files.h"
#include "analysis/page/results.h"

/*
 * A row for each object. The facts "fields", "lines" and "callers" are tables whose "object" and
 * "function" are ranks, and whose "field" is a rank within the object. `source` may be NULL.
 */
struct hl_table *hl_objects_table(const struct hl_page_results *results, size_t event,
                                  struct hl_source_files *source);
