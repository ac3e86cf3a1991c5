/* The words beside a metric's value, or in its place. */
#pragma once

#include "base/buffer.h"
#include "metric/evaluator.h"
#include "metric/program.h"
#include "metric/sources.h"

/* A metric, and where its events come from. */
struct hl_binding {
    const struct hl_metric *metric;
    uint32_t *sources;  /* for each event of its program */
    bool complete;      /* every event that it needs has a source */
    const char *remark; /* what holds for every value, or NULL */
};

/* Starts a further clause of a note. */
void hl_note_add(struct hl_buffer *note, const char *text);

/* The metric's own note, the modes that were counted, and the literals that were inferred. */
void hl_note_remarks(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_sources *sources);

/* Why there is no value. `readings` has one for each source; `cause` is from hl_program_blame. */
void hl_note_absence(struct hl_buffer *note, const struct hl_binding *binding,
                     const struct hl_reading *readings, const struct hl_step *cause, bool saved);
