/* The cache lines that threads contend for, costliest first. */
#pragma once

#include "analysis/sharing/coverage.h"
#include "analysis/sharing/matrix.h"
#include "analysis/sharing/offsets.h"

struct hl_sharing_options {
    size_t top;        /* 0 for all */
    bool double_lines; /* for CPUs that fetch lines in pairs */
};

enum hl_sharing_verdict { HL_FALSE_SHARING, HL_TRUE_SHARING, HL_BOTH_KINDS_OF_SHARING };

struct hl_contended_line {
    uint64_t address;
    uint32_t pid; /* HL_NO_TASK */
    enum hl_sharing_verdict verdict;
    const char *evidence; /* "hardware", "watched" or "inferred" */
    const char *data, *remedy;
    const char *note; /* may be NULL */
    uint64_t samples, weight;
    double percent;
    struct hl_class_counts counts;
    struct hl_line_offsets offsets;
};

struct hl_sharing {
    struct hl_collector collector;
    HL_ARRAY(struct hl_contended_line) lines; /* the top ones */
    /* These are of all lines that the filter's conditions select. */
    bool can_tell; /* false when there are none, but the samples could have missed them */
    size_t line_count;
    double percent;
    struct hl_coverage_gap gap;
    struct hl_sharing_matrix matrix;
    const char *finding; /* a sentence or two */
    struct hl_warnings warnings;

    struct hl_line_uses *found;
    const struct hl_timeline *timeline;
    size_t top;
};

const struct hl_sharing *hl_collect_sharing(struct hl_scan *scan,
                                            const struct hl_sharing_options *options);

/* "false sharing", "true sharing" or "both". */
const char *hl_sharing_verdict_name(enum hl_sharing_verdict verdict);
