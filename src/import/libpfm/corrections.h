/*
 * Mends libpfm4's tables of recent Intel cores. Rows that contradict Intel's own tables get Intel's
 * values, and the names of Sapphire Rapids that later releases have dropped come from the built-in
 * one.
 */
#pragma once

#include "catalog/compile/sections.h"
#include "catalog/libpfm_records.h"
#include "event/view.h"

struct hl_mask_records HL_ARRAY_OF(struct hl_libpfm_mask_record);

struct hl_corrections {
    struct hl_sections *sections;
    struct hl_catalog *catalog;
    struct hl_view view;
    const struct hl_event_target *core;
    unsigned chosen; /* a bit for the PMU */
};

/* Whether the PMU has any. Those that follow are for it, and `pmu` need not outlive the call. */
bool hl_corrections_choose(struct hl_corrections *corrections, const char *pmu);

/* Must be closed even if this fails. */
bool hl_corrections_open(struct hl_corrections *corrections, struct hl_sections *sections,
                         struct hl_error *error);
void hl_corrections_close(struct hl_corrections *corrections);

/* False when memory runs out. */
bool hl_correct_event(const struct hl_corrections *corrections,
                      struct hl_libpfm_event_record *event, struct hl_mask_records *masks);

/* Each built-in event in turn, without its masks, which hl_correct_event adds. `at` starts at 0. */
bool hl_next_built_in_event(const struct hl_corrections *corrections, size_t *at,
                            struct hl_libpfm_event_record *event);
