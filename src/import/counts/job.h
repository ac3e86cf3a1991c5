/* Computes metrics from saved counts, a run or an interval at a time. */
#pragma once

#include "catalog/model.h"
#include "count/job.h"

struct hl_saved_job {
    const char *path;
    const struct hl_catalog *catalog;
    const char *model_name;            /* NULL: the file's, or the one that its events identify */
    struct hl_metric_library *library; /* the user's metrics; the model's are added to it */
    struct hl_string_list names;       /* none: every metric that the counts allow */
    struct hl_string_list literals;    /* each NAME=VALUE */
    bool events_suffice;               /* having no metric is not worth a warning */
    struct hl_result_sink sink;

    /* Results. Free the job whatever happens. */
    struct hl_model model;
    bool is_model_certain;
    const char *command; /* as a heading gave it, or NULL */
    struct hl_metric_set metrics;
    struct hl_warnings warnings;
    struct hl_encoder *encoder;
};

bool hl_saved_job_run(struct hl_saved_job *job, struct hl_error *error);
void hl_saved_job_free(struct hl_saved_job *job);
