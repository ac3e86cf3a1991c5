/*
 * A line of perf stat -x, which quotes nothing, so that the separator may also occur in an event's
 * name or as the decimal mark:
 *     [TIME] [SCOPE [CPUS]] COUNT UNIT EVENT [CGROUP] [SPREAD%] RUNNING COVERAGE [METRIC LABEL]
 */
#pragma once

#include "import/counts/forms.h"

enum hl_line_verdict hl_read_separated_line(struct hl_counts_reader *reader, struct hl_span line);
