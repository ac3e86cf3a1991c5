/* Finding and walking the tables that were imported from libpfm4. Nothing here allocates. */
#pragma once

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/libpfm_records.h"

struct hl_catalog_image;

/* Each is its record, with its name at hand. Other texts come from hl_libpfm_text. */
struct hl_libpfm_pmu {
    const struct hl_catalog_image *image;
    const char *name;
    uint32_t index;
    struct hl_libpfm_pmu_record is;
};

struct hl_libpfm_event {
    const char *name;
    uint32_t place; /* in its PMU */
    struct hl_libpfm_event_record is;
};

struct hl_libpfm_mask {
    const char *name;
    uint32_t place; /* in its event */
    struct hl_libpfm_mask_record is;
};

/* False when none are imported. `number_limit` may be NULL. */
bool hl_libpfm_origin(const struct hl_catalog *catalog, struct hl_catalog_origin *origin,
                      unsigned *number_limit);

/* "" when it is absent. */
const char *hl_libpfm_text(const struct hl_libpfm_pmu *pmu, uint32_t text);

/* These count from 0, and are false past the last. Some events have the name "". */
bool hl_libpfm_pmu(const struct hl_catalog *catalog, size_t index, struct hl_libpfm_pmu *pmu);
bool hl_libpfm_event(const struct hl_libpfm_pmu *pmu, size_t place, struct hl_libpfm_event *event);
bool hl_libpfm_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                    size_t place, struct hl_libpfm_mask *mask);

/* Hashed, in any letter case. */
bool hl_libpfm_find_pmu(const struct hl_catalog *catalog, struct hl_span name,
                        struct hl_libpfm_pmu *pmu);
bool hl_libpfm_find_event(const struct hl_libpfm_pmu *pmu, struct hl_span name,
                          struct hl_libpfm_event *event);
bool hl_libpfm_find_mask(const struct hl_libpfm_pmu *pmu, const struct hl_libpfm_event *event,
                         struct hl_span name, struct hl_libpfm_mask *mask);
