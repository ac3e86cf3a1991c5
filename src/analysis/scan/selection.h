/* A filter, made ready for one recording: names become labels and shares become times. */
#pragma once

#include "analysis/access.h"
#include "analysis/scan/filter.h"
#include "analysis/session/session.h"

struct hl_selection {
    const struct hl_filter *filter;
    bool tests_samples, tests_code; /* whether each function below can refuse any */
    bool *events;                   /* one for each; NULL takes all */
    bool *backings;                 /* likewise */
    bool takes_unmapped;
    struct hl_string_list comms, symbols;
    struct hl_number_ranges times;
};

/*
 * `span` runs from the first sample to the last, and matters only for shares of time. Fails for an
 * event that the recording does not have. Free the selection either way.
 */
bool hl_selection_make(struct hl_selection *selection, const struct hl_session *session,
                       const struct hl_filter *filter, struct hl_number_range span,
                       struct hl_error *error);
void hl_selection_free(struct hl_selection *selection);

/* The first needs the thread resolved, and the second the code. */
bool hl_selection_takes_sample(const struct hl_selection *selection,
                               const struct hl_access *access);
bool hl_selection_takes_code(const struct hl_selection *selection, const struct hl_access *access);
