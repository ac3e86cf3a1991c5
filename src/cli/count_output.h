/* Prints what `stat` counts as it arrives, in any of its formats, in constant memory. */
#pragma once

#include "cli/topdown_report.h"
#include "count/job.h"
#include "print/table.h"
#include "render/metric_columns.h"
#include "render/prometheus.h"
#include "render/separated.h"

struct hl_count_format {
    enum hl_format table_format; /* unless one of the next two is set */
    const char *separator;
    bool prometheus;
    const char *path;
};

struct hl_count_output {
    struct hl_count_format format;
    const struct hl_count_job *job;
    struct hl_count_outcome *outcome;
    struct hl_topdown_report *report;
    unsigned step;   /* of --drill, from 1; else 0 */
    uint64_t passes; /* how often the command runs for one result */

    struct hl_output output;
    bool replaces_file; /* whole, at each interval */
    unsigned columns;
    struct hl_table_stream stream;
    struct hl_prometheus exposition;
    struct hl_metric_columns metric_columns;
    bool has_begun;
    size_t warnings_said;
};

/* Makes itself the job's sink, so it must not move. On failure there is nothing to close. */
bool hl_count_output_open(struct hl_count_output *output, const struct hl_count_format *format,
                          struct hl_count_job *job, struct hl_count_outcome *outcome,
                          struct hl_topdown_report *report, struct hl_error *error);

/* Ends the result, if one was begun, with the times and the warnings. */
bool hl_count_output_close(struct hl_count_output *output, const char *model,
                           struct hl_error *error);
