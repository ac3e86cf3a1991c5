/* Reads the binary file of `perf stat record`. */
#pragma once

#include "import/counts/gather.h"

/* Feeds every row to the gatherer, which the caller then finishes. `name` is for messages. */
bool hl_counts_read_stat_record(const char *path, const char *name, struct hl_gatherer *gatherer,
                                struct hl_error *error);
