/* Where results go as they arise. */
#pragma once

#include "base/error.h"
#include "metric/result.h"

/* A false from either stops the job. */
struct hl_result_sink {
    /* One scope's results. They last until it returns. */
    bool (*add)(void *context, const struct hl_results *results, const struct hl_occasion *occasion,
                struct hl_error *error);
    /* Follows the last scope of each interval. */
    bool (*end_interval)(void *context, struct hl_error *error);
    void *context;
};
