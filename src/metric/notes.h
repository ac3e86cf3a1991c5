/* The words beside a metric's value, or in its place. */
#pragma once

#include "base/buffer.h"
#include "metric/program.h"
#include "metric/result.h"
#include "metric/sources.h"

/* A metric, and where its events come from. */
struct hl_binding {
    const struct hl_metric *metric;
    uint32_t *chosen;  /* for each event of its program */
    uint32_t *sources; /* the same, or the parts that stand in for them: see core_types.h */
    bool *names_pmu;
    const char *only_pmu; /* whose parts those are */
    bool complete;        /* every event that it needs has a source */
    const char *remark;   /* what holds for every value, or NULL */
};

/* Starts a further clause of a note. */
void hl_note_add(struct hl_buffer *note, const char *text);

/* The metric's own note, the modes that were counted, and the literals that were inferred. */
void hl_note_remarks(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_sources *sources);

/* Why there is no value. `readings` has one for each source; `cause` is from hl_program_blame. */
void hl_note_absence(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_reading *readings, const struct hl_step *cause, bool saved);
