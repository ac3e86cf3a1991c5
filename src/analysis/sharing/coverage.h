/* Whether the samples show enough for a lack of contention to mean something. */
#pragma once

#include "analysis/sharing/uses.h"

/* Zeroed when they do. */
struct hl_coverage_gap {
    const char *cause; /* a label: one or two sentences, with what to do */
    double percent;    /* of the recording, in which contention may hide */
};

/* `undersampled` is the percentage on lines with too few samples for a verdict. */
struct hl_coverage_gap hl_find_coverage_gap(const struct hl_line_uses *found, double undersampled);
