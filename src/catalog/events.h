/* Finding and walking a model's events. Nothing here allocates. */
#pragma once

#include "catalog/model.h"

/* Which table wins where a built-in and an imported one have the same name on the same PMU. */
enum hl_spelling {
    HL_SPELLING_VENDOR, /* the imported one */
    HL_SPELLING_LIBPFM, /* the built-in one */
};

#define HL_SEARCH_MOST_RESULTS 16

/* The catalog's own. */
struct hl_event_search {
    const struct hl_model *model;
    struct hl_span name;
    struct hl_span mask;
    uint32_t hash;
    enum hl_spelling spelling;
    unsigned step;
    uint32_t probes;
    unsigned result_count;
    const char *result_pmus[HL_SEARCH_MOST_RESULTS];
};

/*
 * Starts a search for an event (`mask` is empty) or for one of its masks. Case does not matter,
 * and within a mask a dot equals an underscore, so both spellings of a name find it. With an
 * empty `mask`, `name` may be the vendor's whole name, dots and all.
 *
 *     hl_search_events(&search, model, name, mask, HL_SPELLING_VENDOR);
 *     while (hl_search_next_event(&search, &event)) ...
 *
 * There is one result for each PMU that has the name: two on a hybrid CPU.
 */
void hl_search_events(struct hl_event_search *search, const struct hl_model *model,
                      struct hl_span name, struct hl_span mask, enum hl_spelling spelling);
bool hl_search_next_event(struct hl_event_search *search, struct hl_catalog_event *event);

/* The masks that an event has in its own table. The index counts up to `mask_count`. */
bool hl_catalog_event_mask(const struct hl_catalog_event *event, size_t index,
                           struct hl_catalog_event *mask);
bool hl_catalog_event_find_mask(const struct hl_catalog_event *event, struct hl_span name,
                                struct hl_catalog_event *mask);
bool hl_catalog_event_default_mask(const struct hl_catalog_event *event,
                                   struct hl_catalog_event *mask);

/*
 * Every entry of every table, built-in ones first, each event followed by its masks; those that
 * another table hides are among them. Counts from 0; false past the last.
 */
bool hl_model_event(const struct hl_model *model, size_t index, struct hl_catalog_event *event);

/* Whether a search for this entry's name finds another table's entry in its place. */
bool hl_model_hides_event(const struct hl_model *model, const struct hl_catalog_event *event,
                          enum hl_spelling spelling);
