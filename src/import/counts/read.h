/*
 * Reads saved counts in every textual form: our JSON, CSV and text, and perf stat's text, -x and
 * -j. Each line is judged by itself, so anything else may stand around and between them,
 * and a prefix of one shape in front of them.
 */
#pragma once

#include "import/counts/gather.h"
#include "import/lines.h"

/* Feeds every row to the gatherer, which the caller then finishes. */
bool hl_counts_read_lines(struct hl_lines *lines, struct hl_gatherer *gatherer,
                          struct hl_error *error);
