/*
 * The events that a PMU has from the kernel and from the built-in and vendors' tables, numbered as
 * the interface needs them. Those that libpfm4 would not have encode, but are not listed.
 */
#pragma once

#include "event/libpfm/generic.h"
#include "event/view.h"
#include "pfm/state.h"

#define HL_PFM_NAME_LIMIT 256

struct hl_pfm_event {
    const char *name;
    const char *description;
    const char *same_as; /* or NULL */
    uint32_t meant;      /* the place of the event that this is another name for, or its own */
    uint32_t namesake;   /* the place of another unit's event of this name, or 0 */

    bool ignores_default_mask;
    const struct hl_event_target *target; /* of an entry */
    /* One of these. */
    const struct hl_generic_event *generic;
    const struct hl_catalog_event *entry;
    const struct hl_catalog_event *more_masks; /* a built-in entry that adds to it, or NULL */
    const char **mask_names; /* of an entry, where some are spelled without the vendor's dots */

    struct hl_generic_event *system; /* `generic` again, for tracepoints */
    bool has_masks;                  /* of the system; under the library's lock */
};

/* Those of its entry, and then the added ones. False past the last. */
bool hl_pfm_event_mask(const struct hl_pfm_event *event, size_t index,
                       struct hl_catalog_event *mask);

struct hl_pfm_table {
    HL_ARRAY(struct hl_pfm_event) events;
    struct hl_names names; /* in upper case, numbered like `events` */
    size_t listed_count;   /* these come first */
    struct hl_view view;
    struct hl_arena arena;
};

/* Makes it on first use. NULL when memory runs out. */
const struct hl_pfm_table *hl_pfm_table(struct hl_pfm_library *library,
                                        const struct hl_pfm_pmu *pmu);

/*
 * The event at `place` in a table that is made. Reading all tracepoints takes 20 ms, so a system's
 * are read only here. NULL when memory runs out.
 */
const struct hl_pfm_event *hl_pfm_whole_event(struct hl_pfm_library *library,
                                              const struct hl_pfm_pmu *pmu, size_t place);

/* The event's place, or HL_NO_NAME. */
uint32_t hl_pfm_table_find(const struct hl_pfm_table *table, struct hl_span name);

void hl_pfm_table_free(struct hl_pfm_table *table);
