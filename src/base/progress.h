/* How long work tells its caller where it is. A zeroed one tells nobody. */
#pragma once

#include <stdint.h>

struct hl_progress {
    /* Called from one thread at a time. `total` is 0 when it is not known. */
    void (*update)(void *context, const char *step, uint64_t done, uint64_t total);
    void *context;
};

static inline void hl_progress_update(const struct hl_progress *progress, const char *step,
                                      uint64_t done, uint64_t total)
{
    if (progress && progress->update)
        progress->update(progress->context, step, done, total);
}
