/* The part of a function's listing that the page keeps: what is costly, and what surrounds it. */
#pragma once

#include "analysis/annotate/listing.h"
#include "base/table.h"

/*
 * A row for each instruction, by address. The fact "source" has a row for each line, by file and
 * number. `source` may be NULL.
 */
struct hl_table *hl_listing_table(const struct hl_sampled_functions *functions,
                                  const struct hl_sampled_function *function,
                                  struct hl_source_files *source);
