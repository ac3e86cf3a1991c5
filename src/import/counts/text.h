/*
 * A line of perf stat's text:
 *     [TIME] [SCOPE [CPUS]] COUNT [UNIT] EVENT [CGROUP] [# METRIC] [( +- SPREAD% )] [(COVERAGE%)]
 */
#pragma once

#include "import/counts/forms.h"

enum hl_line_verdict hl_read_text_line(struct hl_counts_reader *reader, struct hl_span line);
