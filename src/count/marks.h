/* The regions that a command marks under `stat --regions`, and their means over its runs. */
#pragma once

#include "count/mean.h"
#include "count/thread_marks.h"
#include "metric/context.h"

struct hl_marked_region {
    struct hl_mean calls;
    struct hl_mean elapsed; /* in seconds */
    struct hl_mean *counts; /* for each counter of each scope */
};

/* Set `by_thread`, and zero the rest. */
struct hl_marks {
    bool by_thread;                            /* a mark is for its own thread */
    struct hl_names names;                     /* of their scopes */
    HL_ARRAY(struct hl_marked_region) regions; /* one for each name */
    struct hl_arena arena;

    /* The run in progress. */
    struct hl_mark_listener listener;
    bool has_had_mark;
    struct hl_thread_marks of_threads; /* if by thread; otherwise the rest */
    struct hl_regions current;
    pid_t process; /* that marked last, or 0 */
    pid_t last_beginner;
    uint32_t last_begun;
};

/* Before the command starts, since it needs `listener.environment`. */
bool hl_marks_begin_run(struct hl_marks *marks, struct hl_counters *counters,
                        struct hl_error *error);

/* Applies a mark if one waits. A program's mistakes become warnings. */
bool hl_marks_serve(struct hl_marks *marks, struct hl_warnings *warnings, struct hl_error *error);

/* Adds the run to the means. `readings` is room for those of each counter of each scope. */
bool hl_marks_add_run(struct hl_marks *marks, const struct hl_metric_context *context,
                      struct hl_reading *readings, struct hl_warnings *warnings);

/* Marks that come later return at once. */
void hl_marks_end_run(struct hl_marks *marks);

void hl_marks_free(struct hl_marks *marks);
